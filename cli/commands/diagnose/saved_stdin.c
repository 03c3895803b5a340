/* SPDX-License-Identifier: MIT */
#include "cli/commands/diagnose/saved_stdin.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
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

/* The job gets all its input even if the copy fails, which then is taken away. */
static _Noreturn void copy(int replay, int job)
{
    static char chunk[CHUNK];
    bool is_whole = true;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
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
static bool start_copier(struct feed *feed, const char *directory)
{
    char *path = path_join(directory, "input.XXXXXX");
    int ends[2];
    feed->replay = mkostemp(path, O_CLOEXEC);
    bool ok = feed->replay >= 0 && unlink(path) == 0 && pipe2(ends, O_CLOEXEC) == 0 &&
              (feed->copier = fork()) >= 0;
    if (!ok)
        say("cannot keep the standard input in %s: %s", directory, strerror(errno));
    free(path);
    if (!ok)
        return false;
    if (feed->copier == 0) {
        close(ends[0]);
        copy(feed->replay, ends[1]);
    }
    close(ends[1]);
    feed->pipe = ends[0];
    return true;
}

bool feed_begin(struct feed *feed, const char *directory, int *input)
{
    struct stat status;
    if (!feed->is_started) {
        *feed = (struct feed){.is_started = true, .replay = -1};
        bool is_open = fstat(STDIN_FILENO, &status) == 0;
        if (is_open && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))) {
            bool ok = start_copier(feed, directory);
            *input = feed->pipe;
            return ok;
        }
        if (is_open && S_ISREG(status.st_mode)) {
            feed->replay = STDIN_FILENO;
            feed->start = lseek(STDIN_FILENO, 0, SEEK_CUR);
            feed->name = realpath("/proc/self/fd/0", NULL);
        }
    }
    *input = feed->replay;
    if (feed->replay < 0 || lseek(feed->replay, feed->start, SEEK_SET) >= 0)
        return true;
    say("cannot read the standard input again: %s", strerror(errno));
    return false;
}

bool feed_end(struct feed *feed)
{
    if (feed->copier <= 0)
        return true;
    kill(feed->copier, SIGKILL);
    waitpid(feed->copier, NULL, 0);
    close(feed->pipe);
    feed->copier = 0;
    struct stat status;
    return fstat(feed->replay, &status) == 0 && (status.st_mode & S_IRUSR) != 0;
}

void feed_release(struct feed *feed)
{
    if (feed->replay > STDIN_FILENO)
        close(feed->replay);
    free(feed->name);
}
