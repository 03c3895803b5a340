/* SPDX-License-Identifier: MIT */
#include "base/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "nolibc/secrets.h"

bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_ends_with(const char *whole, const char *end)
{
    return strlen(whole) >= strlen(end) && text_equal(whole + strlen(whole) - strlen(end), end);
}

bool text_matches_any(const char *text, const char *const *patterns)
{
    while (*patterns != NULL && fnmatch(*patterns, text, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

bool text_to_number(const char *text, uint64_t *number)
{
    uint64_t value = 0;
    const char *digit = text;
    for (; *digit >= '0' && *digit <= '9'; digit++) {
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, *digit - '0', &value))
            return false;
    }
    *number = value;
    return digit != text && *digit == '\0';
}

char *text_trim(char *text)
{
    static const char spaces[] = " \t\r\n";
    text += strspn(text, spaces);
    size_t length = strlen(text);
    while (length > 0 && strchr(spaces, text[length - 1]) != NULL)
        length--;
    text[length] = '\0';
    return text;
}

char *text_replace(char *text, const char *old, const char *replacement)
{
    struct text_stream changed;
    FILE *stream = text_stream_open(&changed);
    const char *rest = text;
    for (const char *found = NULL; (found = strstr(rest, old)) != NULL; rest = found + strlen(old))
        fprintf(stream, "%.*s%s", (int)(found - rest), rest, replacement);
    fputs(rest, stream);
    free(text);
    return text_stream_close(&changed);
}

char *text_without_secrets(const char *text)
{
    char *hidden = memory_zeroed(ALGPROF_SECRETS_ROOM(strlen(text)), 1);
    algprof_secrets_hide(hidden, text, strlen(text));
    return hidden;
}

const char *text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL && slash[1] != '\0' ? slash + 1 : path;
}

bool path_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool paths_are_one_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

char *path_normalized(const char *path)
{
    char *plain = memory_zeroed(strlen(path) + sizeof ".", 1);
    char *start = stpcpy(plain, path[0] == '/' ? "/" : "");
    char *end = start;
    size_t depth = 0;
    for (size_t length = 0; *(path += strspn(path, "/")) != '\0'; path += length) {
        length = strcspn(path, "/");
        bool is_dots = length <= 2 && strspn(path, ".") == length;
        if (is_dots && length == 2 && depth > 0) {
            char *slash = memrchr(start, '/', (size_t)(end - start));
            end = slash != NULL ? slash : start;
            depth--;
        } else if (!is_dots || (length == 2 && start == plain)) {
            end = mempcpy(stpcpy(end, end > start ? "/" : ""), path, length);
            depth += !is_dots;
        }
    }
    stpcpy(end, end == plain ? "." : "");
    return plain;
}

char *path_directory(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (slash == NULL)
        return text_copy(".");
    return text_format("%.*s", slash == path ? 1 : (int)(slash - path), path);
}

char *path_join(const char *directory, const char *name)
{
    size_t length = strlen(directory);
    bool has_slash = length > 0 && directory[length - 1] == '/';
    return text_format("%s%s%s", directory, has_slash ? "" : "/", name);
}

char *path_or_gzipped(char *path)
{
    if (path == NULL || access(path, F_OK) == 0)
        return path;
    char *gzipped = text_format("%s.gz", path);
    bool exists = access(gzipped, F_OK) == 0;
    free(exists ? path : gzipped);
    return exists ? gzipped : path;
}
