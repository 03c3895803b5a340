/* SPDX-License-Identifier: MIT */
#include "base/inputs.h"

#include <stdlib.h>
#include <string.h>

#include "base/names.h"

static struct table inputs;
static struct names mentioned;

void inputs_add(const char *path)
{
    struct stat status;
    if (path != NULL && stat(path, &status) == 0)
        table_intern(&inputs, file_key(&status));
}

void inputs_mention(const char *path)
{
    names_add(&mentioned, path);
}

static void mention_pieces(const char *word, const char *separators)
{
    char *copy = text_copy(word);
    for (char *rest = copy; rest != NULL;)
        inputs_mention(strsep(&rest, separators));
    free(copy);
}

void inputs_add_command(char *const *command)
{
    for (; command != NULL && *command != NULL; command++) {
        const char *equals = strchr(*command, '=');
        inputs_mention(*command);
        inputs_mention(equals != NULL ? equals + 1 : "");
        inputs_mention((*command)[0] == '-' && (*command)[1] != '\0' ? *command + 2 : "");
        mention_pieces(*command, "'\"");
        mention_pieces(*command, "'\"` \t\n<>|&;()=,:@");
    }
}

bool inputs_have(const char *path)
{
    for (size_t i = 0; i < mentioned.count; i++)
        inputs_add(mentioned.texts[i]);
    names_release(&mentioned);

    struct stat status;
    return stat(path, &status) == 0 && table_find(&inputs, file_key(&status)) != NOT_FOUND;
}
