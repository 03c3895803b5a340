/* SPDX-License-Identifier: MIT */
#include "jobs/program.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/message.h"
#include "base/status.h"
#include "base/text.h"

enum {
    MOST_INTERPRETERS = 4 /* as in Linux */
};

static bool is_executable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    if (S_ISREG(status.st_mode))
        return access(path, X_OK) == 0;
    errno = S_ISDIR(status.st_mode) ? EISDIR : EACCES;
    return false;
}

char *program_find(const char *name)
{
    if (strchr(name, '/') != NULL)
        return is_executable(name) ? text_copy(name) : NULL;

    const char *variable = getenv("PATH");
    char *list = text_copy(variable != NULL ? variable : "/bin:/usr/bin");
    char *rest = list;
    char *found = NULL;
    int error = ENOENT;
    while (found == NULL && rest != NULL) {
        const char *directory = strsep(&rest, ":");
        char *path = path_join(directory[0] != '\0' ? directory : ".", name);
        if (is_executable(path))
            found = text_copy(path);
        else if (errno == EACCES && access(path, F_OK) == 0)
            error = EACCES;
        free(path);
    }
    free(list);
    errno = error;
    return found;
}

union file_start {
    Elf64_Ehdr elf;
    char text[256];
};

static bool read_start(const char *path, union file_start *start)
{
    memset(start, 0, sizeof *start);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool ok = read(descriptor, start->text, sizeof start->text - 1) >= 0;
    close(descriptor);
    return ok;
}

static int check_machine(const char *path, const Elf64_Ehdr *header)
{
    if (header->e_ident[EI_CLASS] == ELFCLASS32) {
        say("%s is a 32-bit program, and algprof profiles only 64-bit ones; build it for x86-64 "
            "(without -m32), or use valgrind --tool=callgrind",
            path);
        return STATUS_NOT_STARTED;
    }
    if (header->e_machine != EM_X86_64) {
        say("cannot run %s: it is not a program for x86-64", path);
        return STATUS_NOT_EXECUTABLE;
    }
    return 0;
}

static int check_file(const char *path, int depth)
{
    union file_start start;
    if (!read_start(path, &start)) {
        say("cannot run %s, since Valgrind cannot read it: %s", path, strerror(errno));
        return STATUS_NOT_EXECUTABLE;
    }
    if (memcmp(start.text, ELFMAG, SELFMAG) == 0)
        return check_machine(path, &start.elf);
    if (text_after(start.text, "#!") == NULL || depth == MOST_INTERPRETERS)
        return 0;

    char *interpreter = start.text + 2 + strspn(start.text + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    if (interpreter[0] == '\0')
        return 0;
    if (is_executable(interpreter))
        return check_file(interpreter, depth + 1);
    say("cannot run %s: its interpreter %s: %s", path, interpreter, strerror(errno));
    return STATUS_NOT_EXECUTABLE;
}

int program_check(const char *name, bool is_native)
{
    char *path = program_find(name);
    if (path != NULL) {
        int status = is_native ? 0 : check_file(path, 0);
        free(path);
        return status;
    }
    if (errno != ENOENT && errno != ENOTDIR) {
        say("cannot run %s: %s", name, strerror(errno));
        return STATUS_NOT_EXECUTABLE;
    }
    if (strchr(name, '/') == NULL && is_executable(name))
        say("%s: command not found; for the one in this directory, write ./%s", name, name);
    else
        say("%s: command not found", name);
    return STATUS_NOT_FOUND;
}

void program_hint_at_separator(const char *path)
{
    char *program = access(path, F_OK) != 0 ? program_find(path) : NULL;
    if (program != NULL || is_executable(path))
        say("%s is a program; to run it, put -- before it", path);
    free(program);
}
