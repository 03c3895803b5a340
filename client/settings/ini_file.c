/* SPDX-License-Identifier: MIT */
/*
 * inih cuts long lines and knows nothing of Python's lists. Its options are global, so they are
 * the job's to set and not ours. It is therefore handed headers and keys, in a form that reads the
 * same under any options, and its handler takes each value straight from the source.
 */
#include "client/settings/ini_file.h"

#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <string.h>

#include "client/settings/assignment.h"
#include "client/settings/setting_names.h"

struct walk {
    struct algprof_settings *settings;
    struct algprof_source *source;
    const char *section;
    struct algprof_key key; /* its value is NULL unless it waits to be assigned */
    int status;
};

static void assign(struct walk *walk, const char *section, struct algprof_slice name)
{
    walk->status = algprof_assign(walk->settings, algprof_setting_find(section, name), walk->source,
                                  &walk->key);
    walk->key.value = NULL;
}

static int handle_key(void *data, const char *section, const char *name, const char *value)
{
    struct walk *walk = data;

    (void)value;
    /* Some builds of inih also call for each header. */
    if (name && walk->key.value)
        assign(walk, *section ? section : walk->section,
               (struct algprof_slice){name, strchr(name, '\0')});
    return walk->status == 0;
}

/* Writes the next header or key, and returns its length as snprintf does. */
static int next_line(struct walk *walk, char *line, size_t size)
{
    struct algprof_source *source = walk->source;
    struct algprof_slice name;

    if (!algprof_line_section(source->next, &name)) {
        walk->status = algprof_assignment_key(source, &walk->key);
        name = walk->key.name;
        return snprintf(line, size, "%.*s=\n", (int)(name.end - name.start), name.start);
    }
    walk->section = algprof_section_find(name);
    if (!walk->section) {
        walk->status = algprof_source_fail(
            source, source->next,
            "unknown section [%.*s]; use [algprof], [ValgrindSvc], [hooks], [io] or [native]",
            algprof_quoted_length(name.start, name.end), name.start);
        return 0;
    }
    source->next = algprof_line_end(source->next);
    return snprintf(line, size, "[%s]\n", walk->section);
}

static char *read_line(char *line, int size, void *data)
{
    struct walk *walk = data;

    for (;;) {
        /* A key that did not fit the job's limit on lines, or that inih took for a comment. */
        if (walk->status == 0 && walk->key.value)
            assign(walk, walk->section, walk->key.name);
        if (walk->status != 0)
            return NULL;
        walk->source->next = algprof_skip_empty_lines(walk->source->next);
        if (!*walk->source->next)
            return NULL;
        if (next_line(walk, line, (size_t)size) < size && walk->status == 0)
            return line;
    }
}

int algprof_ini_read(struct algprof_settings *settings, struct algprof_source *source)
{
    struct walk walk = {.settings = settings, .source = source, .section = ALGPROF_MAIN_SECTION};

    if (ini_parse_stream(read_line, &walk, handle_key, &walk) < 0)
        return algprof_source_fail_errno(source, ENOMEM);
    return walk.status;
}
