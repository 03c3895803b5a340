/* SPDX-License-Identifier: MIT */
#include "dumps/inputs.h"

#include <string.h>

static struct table inputs;

void inputs_add(const char *path)
{
    struct stat status;
    if (path != NULL && stat(path, &status) == 0)
        table_intern(&inputs, file_key(&status));
}

void inputs_add_command(char *const *command)
{
    for (; command != NULL && *command != NULL; command++) {
        const char *equals = strchr(*command, '=');
        inputs_add(*command);
        inputs_add(equals != NULL ? equals + 1 : NULL);
    }
}

bool inputs_have(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && table_find(&inputs, file_key(&status)) != NOT_FOUND;
}
