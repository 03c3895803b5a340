/* SPDX-License-Identifier: MIT */
/* Preloaded, this prints the long options that a program really takes, and ends it. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
int getopt_long(int argc, char *const *argv, const char *letters, const struct option *options,
                int *index) /* NOLINT(readability-non-const-parameter): as declared */
{
    (void)argc;
    (void)argv;
    (void)letters;
    (void)index;
    for (; options->name != NULL; options++)
        printf("takes --%s\n", options->name);
    exit(0);
}
