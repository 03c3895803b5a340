/* SPDX-License-Identifier: MIT */
/*
 * XML as a stream of elements, through libxml2. It opens no other file, and refuses a document
 * that declares an entity. Failures go to the source, whose line is kept up to date; a handler
 * stops the reading by failing it.
 */
#ifndef ALGPROF_DUMPS_PARSE_XML_H
#define ALGPROF_DUMPS_PARSE_XML_H

#include "dumps/parse/source.h"

struct xml_tag {
    const char *name;
    unsigned depth; /* 0 for the root */
    size_t attribute_count;
    const unsigned char **attributes;
};

struct xml_handler {
    void (*open)(void *context, const struct xml_tag *tag); /* may be NULL */
    /* `text` is what follows the last tag, and may be changed. */
    void (*close)(void *context, const char *name, char *text);
    void *context;
};

/* NULL if the tag has none of this name; otherwise the caller frees it. */
char *xml_attribute(const struct xml_tag *tag, const char *name);

/* Reads the rest of the source. */
void xml_read(struct source *source, struct xml_handler handler);
/* Reads a document in memory, up to its first fault. */
void xml_read_text(const char *text, struct xml_handler handler);

#endif
