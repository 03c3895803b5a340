/* SPDX-License-Identifier: MIT */
#include "base/message.h"
#include "base/text.h"
#include "cli/commands/completion/offer.h"
#include "cli/commands/completion/scripts.h"
#include "cli/common/commands.h"

static const struct shell {
    const char *name;
    const unsigned char *script;
    const char *help;
} shells[] = {
    {"bash", completion_for_bash, "for ~/.bashrc"},
    {"zsh", completion_for_zsh, "for ~/.zshrc, after compinit"},
};

static void print_help(void)
{
    puts("usage: eval \"$(algprof completion SHELL)\"\n\n"
         "Prints the script with which the Tab key completes algprof's commands, options and\n"
         "values. An installation for the whole system needs no such line.\n");
    for (size_t i = 0; i < COUNT_OF(shells); i++)
        printf("  %-6s%s\n", shells[i].name, shells[i].help);
}

int command_completion(int argc, char **argv)
{
    /* Only the scripts give this option. */
    if (argc > 2 && text_equal(argv[1], "--offer")) {
        offer_print(argv + 2, (size_t)argc - 2);
        return STATUS_OK;
    }
    if (argc > 1 && is_help_option(argv[argc - 1])) {
        print_help();
        return STATUS_OK;
    }
    for (size_t i = 0; argc == 2 && i < COUNT_OF(shells); i++) {
        if (text_equal(argv[1], shells[i].name)) {
            fputs((const char *)shells[i].script, stdout);
            return STATUS_OK;
        }
    }
    return usage_error("completion", "give one shell: bash or zsh");
}
