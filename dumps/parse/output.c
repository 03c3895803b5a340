/* SPDX-License-Identifier: MIT */
#include "dumps/parse/output.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "dumps/format.h"

#define PARTIAL_TEMPLATE FORMAT_PARTIAL_PREFIX "XXXXXX"

bool output_fail(struct output *output)
{
    if (output->error == 0)
        output->error = errno != 0 ? errno : EIO;
    return false;
}

static bool use_stream(struct output *output, FILE *stream)
{
    output->stream = stream;
    return stream != NULL || output_fail(output);
}

/* A stream of our own, also for standard output, so that closing it shows every failure. */
static bool use_descriptor(struct output *output, int descriptor)
{
    if (descriptor < 0)
        return output_fail(output);
    if (!use_stream(output, fdopen(descriptor, "w")))
        close(descriptor);
    return output->stream != NULL;
}

static mode_t usual_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool is_standard_output(const struct stat *status)
{
    struct stat standard;
    return fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == status->st_dev &&
           standard.st_ino == status->st_ino;
}

bool output_open_file(struct output *output, const char *path)
{
    *output = (struct output){0};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (text_equal(path, OUTPUT_STANDARD) || (exists && is_standard_output(&status)))
        return use_descriptor(output, dup(STDOUT_FILENO));
    if (exists && !S_ISREG(status.st_mode))
        return use_stream(output, fopen(path, "we"));

    /* A link keeps pointing to the file, and a file that may not be written is not replaced. */
    output->path = exists ? realpath(path, NULL) : text_copy(path);
    if (output->path == NULL || (exists && access(path, W_OK) != 0))
        return output_fail(output);
    char *directory = path_directory(output->path);
    output->partial = path_join(directory, PARTIAL_TEMPLATE);
    free(directory);
    int descriptor = mkstemp(output->partial);
    if (descriptor < 0) {
        output_fail(output);
        free(output->partial);
        output->partial = NULL;
        return false;
    }
    /* Some file systems have no modes to set. */
    (void)fchmod(descriptor, exists ? status.st_mode & 0777 : usual_mode());
    return use_descriptor(output, descriptor);
}

bool output_open_directory(struct output *output, const char *path, stale_lister *list_stale)
{
    *output = (struct output){.path = text_copy(path), .list_stale = list_stale};
    output->made_directory = mkdir(path, 0777) == 0;
    if (!output->made_directory && errno != EEXIST)
        return output_fail(output);
    char *partial = path_join(path, PARTIAL_TEMPLATE);
    output->partial = mkdtemp(partial);
    if (output->partial == NULL) {
        output_fail(output);
        free(partial);
    }
    return output->error == 0;
}

static void close_stream(struct output *output)
{
    if (output->stream == NULL)
        return;
    if (fflush(output->stream) != 0 || ferror(output->stream))
        output_fail(output);
    if (fclose(output->stream) != 0)
        output_fail(output);
    output->stream = NULL;
}

static bool make_parent(struct output *output, const char *path)
{
    char *parent = path_directory(path);
    bool ok = mkdir(parent, 0777) == 0 || errno == EEXIST || output_fail(output);
    free(parent);
    return ok;
}

bool output_next_file(struct output *output, const char *name)
{
    close_stream(output);
    if (output->error != 0)
        return false;
    names_add(&output->files, name);
    char *path = path_join(output->partial, name);
    bool ok = make_parent(output, path) && use_stream(output, fopen(path, "wxe"));
    free(path);
    return ok;
}

/* With the subdirectories that this empties. */
static void remove_files(struct output *output, const char *directory, const struct names *files)
{
    for (size_t i = 0; i < files->count; i++) {
        char *path = path_join(directory, files->texts[i]);
        char *parent = path_directory(path);
        if (unlink(path) != 0 && errno != ENOENT)
            output_fail(output);
        if (path_base(files->texts[i]) != files->texts[i])
            rmdir(parent);
        free(parent);
        free(path);
    }
}

static void replace_files(struct output *output)
{
    struct names stale = {0};
    if (output->list_stale(output->path, &stale))
        remove_files(output, output->path, &stale);
    else
        output_fail(output);
    names_release(&stale);
    for (size_t i = 0; output->error == 0 && i < output->files.count; i++) {
        char *from = path_join(output->partial, output->files.texts[i]);
        char *to = path_join(output->path, output->files.texts[i]);
        if (make_parent(output, to) && rename(from, to) != 0)
            output_fail(output);
        free(from);
        free(to);
    }
    /* Some of the files would pass for a smaller profile. */
    if (output->error != 0)
        remove_files(output, output->path, &output->files);
}

static void finish_directory(struct output *output)
{
    if (output->error == 0)
        replace_files(output);
    if (output->partial != NULL) {
        remove_files(output, output->partial, &output->files);
        rmdir(output->partial);
    }
    if (output->error != 0 && output->made_directory)
        rmdir(output->path);
}

static void finish_file(struct output *output)
{
    if (output->error == 0 && rename(output->partial, output->path) != 0)
        output_fail(output);
    if (output->error != 0)
        unlink(output->partial);
}

int output_finish(struct output *output)
{
    close_stream(output);
    if (output->list_stale != NULL)
        finish_directory(output);
    else if (output->partial != NULL)
        finish_file(output);
    free(output->path);
    free(output->partial);
    names_release(&output->files);
    return output->error;
}
