/* SPDX-License-Identifier: MIT */
#include "tests/unit/sample.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "analysis/views/path_estimates.h"
#include "base/text.h"
#include "dumps/read/load.h"

struct profile sample_profile;
struct view sample_view;

static char *directory;
static struct names files;

const char *sample_text(const char *format, ...)
{
    static struct names texts;
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    const char *kept = names_keep(&texts, text);
    free(text);
    return kept;
}

static void remove_all(void)
{
    sample_clear();
    rmdir(directory);
}

const char *sample_path(const char *name)
{
    if (directory == NULL) {
        const char *parent = getenv("TMPDIR");
        directory = path_join(parent != NULL ? parent : "/tmp", "algprof-sample-XXXXXX");
        REQUIRE(mkdtemp(directory) != NULL && atexit(remove_all) == 0);
    }
    return sample_text("%s/%s", directory, name);
}

void sample_clear(void)
{
    for (size_t i = 0; i < files.count; i++)
        unlink(files.texts[i]);
    names_release(&files);
}

void sample_write(const char *name, const char *text)
{
    FILE *file = fopen(names_keep(&files, sample_path(name)), "w");
    REQUIRE(file != NULL);
    bool written = fputs(text, file) >= 0;
    REQUIRE(fclose(file) == 0 && written);
}

void sample_read(struct profile *profile, struct profile_scope scope)
{
    struct read_error error;
    const char *path = sample_path("");
    profile_release(profile);
    profile_init(profile, scope);
    REQUIRE(ASSERT_TEXT(profile_load(profile, &path, 1, &error) ? "" : error.message, ""));
}

const char *sample_load(const char *path, const char *view, const char *component)
{
    static struct read_error error;
    const struct view_kind *kind = view_kind_named(view);
    view_release(&sample_view);
    sample_view = (struct view){0};
    profile_release(&sample_profile);
    profile_init(&sample_profile, (struct profile_scope){.dimensions = view_kind_dimensions(kind),
                                                         .component = component});
    if (!profile_load(&sample_profile, &path, 1, &error))
        return error.message;
    if (kind->dimension == BY_PATH)
        paths_estimate_if_missing(&sample_profile, CALL_PATHS_USUAL_LIMIT);
    view_build(&sample_view, &sample_profile, kind, 0);
    return "";
}

void sample_show(const char *view, const char *component)
{
    REQUIRE(ASSERT_TEXT(sample_load(sample_path(""), view, component), ""));
}

const char *sample_rows(void)
{
    const char *text = "";
    for (size_t i = 0; i < sample_view.count; i++) {
        struct row row = view_row(&sample_view, i);
        text = sample_text("%s%s%s=%" PRIu64 "/%" PRId64 "/%" PRId64, text, i > 0 ? " " : "",
                           row.name, row.calls, row.self[0], row.inclusive[0]);
    }
    return text;
}

struct row sample_row(const char *name)
{
    for (size_t i = 0;; i++) {
        REQUIRE(i < sample_view.count);
        struct row row = view_row(&sample_view, i);
        if (text_equal(row.name, name))
            return row;
    }
}

const char *sample_warnings(void)
{
    const char *text = "";
    for (size_t i = 0; i < sample_profile.warnings.count; i++)
        text = sample_text("%s%s\n", text, sample_profile.warnings.texts[i]);
    return text;
}
