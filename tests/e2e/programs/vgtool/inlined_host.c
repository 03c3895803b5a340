/* SPDX-License-Identifier: MIT */
/* Each argument is something to do with ./library.so. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARY "./library.so"

static __attribute__((noinline)) void elsewhere(void)
{
    __asm__ volatile("nop");
}

/* Only the child goes on. */
static int go_on_in_child(void)
{
    int status = 1;

    if (fork() == 0)
        return 1;
    wait(&status);
    _exit(status != 0);
}

static int act(const char *action)
{
    static void *library;

    if (strcmp(action, "load") == 0)
        return (library = dlopen(LIBRARY, RTLD_NOW)) != NULL;
    if (strcmp(action, "cut") == 0)
        return truncate(LIBRARY, 0) == 0;
    if (!library)
        return 0;
    if (strcmp(action, "close") == 0)
        return dlclose(library) == 0;
    if (strcmp(action, "delete") == 0)
        return unlink(LIBRARY) == 0;
    if (strcmp(action, "fork") == 0)
        return go_on_in_child();
    if (strcmp(action, "open") == 0)
        return dprintf(STDOUT_FILENO, "%d\n", open(LIBRARY, O_RDONLY)) > 0;
    ((void (*)(void))dlsym(library, "algorithm"))();
    return 1;
}

int main(int count, char **words)
{
    elsewhere();
    for (int i = 1; i < count; i++)
        if (!act(words[i]))
            return 1;
    /* A library that has been cut short could not run its destructors. */
    _exit(0);
}
