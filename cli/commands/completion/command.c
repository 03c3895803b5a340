/* SPDX-License-Identifier: MIT */
#include "base/message.h"
#include "base/text.h"
#include "cli/commands/completion/offer.h"
#include "cli/commands/completion/scripts.h"
#include "cli/common/commands.h"
#include "cli/options/help.h"

static const struct shell {
    const char *name;
    const unsigned char *script;
    const char *help;
} shells[] = {
    {"bash", completion_for_bash, "put the line in ~/.bashrc"},
    {"zsh", completion_for_zsh, "put the line in ~/.zshrc, after compinit"},
};

static struct keywords list_shells(void)
{
    struct keywords keywords = {.heading = "Shells:"};
    for (size_t i = 0; i < COUNT_OF(shells); i++)
        keywords_add(&keywords, shells[i].name, shells[i].help);
    return keywords;
}

static int completion_main(int argc, char **argv)
{
    /* Only the scripts give this option. */
    if (argc > 2 && text_equal(argv[1], "--offer")) {
        offer_print(argv + 2, (size_t)argc - 2);
        return STATUS_OK;
    }
    if (argc > 1 && is_help_option(argv[argc - 1])) {
        help_print(&command_completion, stdout);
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

const struct command command_completion = {
    .name = "completion",
    .run = completion_main,
    .summary = "print the script that sets up the Tab key in a shell",
    .usage = {"eval \"$(algprof completion SHELL)\""},
    .description =
        "Prints the script that makes the Tab key complete algprof's commands, options and values. "
        "If algprof is installed for the whole system, you do not need this line.",
    .list_keywords = list_shells,
};
