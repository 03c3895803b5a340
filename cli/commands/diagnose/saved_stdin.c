/* SPDX-License-Identifier: MIT */
#include "cli/commands/diagnose/saved_stdin.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"

enum {
    CHUNK = 65536
};

static bool write_all(int descriptor, const char *bytes, ssize_t count)
{
    for (ssize_t written = 0; count > 0; bytes += written, count -= written) {
        if ((written = write(descriptor, bytes, (size_t)count)) < 0)
            return false;
    }
    return true;
}

/* The job gets all its input even if saving it fails. The file is then marked as unreadable. */
static _Noreturn void copy(int replay, int job)
{
    static char chunk[CHUNK];
    bool is_whole = true;
    signal(SIGXFSZ, SIG_IGN);
    for (ssize_t count = 0; (count = read(STDIN_FILENO, chunk, sizeof chunk)) > 0;) {
        if (is_whole && !write_all(replay, chunk, count)) {
            say("cannot keep the standard input for another run: %s", strerror(errno));
            is_whole = false;
            fchmod(replay, 0);
        }
        if (!write_all(job, chunk, count))
            break;
    }
    _exit(0);
}

/* It copies as the job reads, since a pipe that nobody writes to may never end. */
static bool start_copier(struct saved_stdin *saved_stdin, const char *directory)
{
    char *path = path_join(directory, "input.XXXXXX");
    int ends[2];
    saved_stdin->copier = (struct child){CHILD_PLAIN, .death_signal = SIGKILL};
    saved_stdin->replay = mkostemp(path, O_CLOEXEC);
    bool ok = saved_stdin->replay >= 0 && unlink(path) == 0 && pipe2(ends, O_CLOEXEC) == 0 &&
              supervise_fork(&saved_stdin->copier) >= 0;
    if (!ok)
        say("cannot keep the standard input in %s: %s", directory, strerror(errno));
    free(path);
    if (!ok)
        return false;
    if (saved_stdin->copier.pid == 0) {
        close(ends[0]);
        copy(saved_stdin->replay, ends[1]);
    }
    close(ends[1]);
    saved_stdin->pipe = ends[0];
    return true;
}

bool saved_stdin_begin(struct saved_stdin *saved_stdin, const char *directory, int *input)
{
    struct stat status;
    if (!saved_stdin->is_started) {
        *saved_stdin = (struct saved_stdin){.is_started = true, .replay = -1};
        bool is_open = fstat(STDIN_FILENO, &status) == 0;
        if (is_open && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))) {
            bool ok = start_copier(saved_stdin, directory);
            *input = saved_stdin->pipe;
            return ok;
        }
        if (is_open && S_ISREG(status.st_mode)) {
            saved_stdin->replay = STDIN_FILENO;
            saved_stdin->start = lseek(STDIN_FILENO, 0, SEEK_CUR);
            saved_stdin->name = realpath("/proc/self/fd/0", NULL);
        }
    }
    *input = saved_stdin->replay;
    if (saved_stdin->replay < 0 || lseek(saved_stdin->replay, saved_stdin->start, SEEK_SET) >= 0)
        return true;
    say("cannot read the standard input again: %s", strerror(errno));
    return false;
}

bool saved_stdin_end(struct saved_stdin *saved_stdin)
{
    if (saved_stdin->copier.pid <= 0)
        return true;
    kill(saved_stdin->copier.pid, SIGKILL);
    supervise_reap(&saved_stdin->copier);
    close(saved_stdin->pipe);
    saved_stdin->copier.pid = 0;
    struct stat status;
    return fstat(saved_stdin->replay, &status) == 0 && (status.st_mode & S_IRUSR) != 0;
}

void saved_stdin_release(struct saved_stdin *saved_stdin)
{
    if (saved_stdin->replay > STDIN_FILENO)
        close(saved_stdin->replay);
    free(saved_stdin->name);
}
