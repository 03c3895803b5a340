/* SPDX-License-Identifier: MIT */
/* Reads an instruction in hexadecimal from each line, and prints the size that the tool finds. */
#include <stdio.h>
#include <stdlib.h>

#include "vgtool/base/decode.h"

int main(void)
{
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        UChar bytes[sizeof line] = {0};
        char *rest = line;
        for (size_t i = 0; *rest != '\n' && i < sizeof bytes; i++)
            bytes[i] = strtoul(rest, &rest, 16);
        printf("%d\n", decode(bytes).size);
    }
    return 0;
}
