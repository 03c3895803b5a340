/* SPDX-License-Identifier: MIT */
#include "dumps/parse/xml.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "dumps/model/limits.h"

#if LIBXML_VERSION >= 21200
typedef const xmlError xml_error;
#else
typedef xmlError xml_error;
#endif

/* libxml2 describes an attribute with five pointers. */
enum {
    ATTRIBUTE_NAME = 0,
    ATTRIBUTE_VALUE = 3,
    ATTRIBUTE_VALUE_END = 4,
    ATTRIBUTE_FIELDS = 5,
};

enum {
    PIECE_SIZE = 16 * 1024
};

struct xml {
    struct source *source;
    struct xml_handler handler;
    xmlParserCtxt *parser;
    unsigned depth;
    size_t pending_bytes; /* bytes given to the parser since it last reported anything */
    struct buffer text;
};

char *xml_attribute(const struct xml_tag *tag, const char *name)
{
    for (size_t i = 0; i < tag->attribute_count; i++) {
        const xmlChar **fields = tag->attributes + i * ATTRIBUTE_FIELDS;
        if (!text_equal((const char *)fields[ATTRIBUTE_NAME], name))
            continue;
        int length = (int)(fields[ATTRIBUTE_VALUE_END] - fields[ATTRIBUTE_VALUE]);
        char *value = text_format("%.*s", length, (const char *)fields[ATTRIBUTE_VALUE]);
        /* A parser that substitutes no entities leaves each ampersand in this form. */
        return text_replace(value, "&#38;", "&");
    }
    return NULL;
}

/* Returns whether to go on. */
static bool note_progress(struct xml *xml)
{
    xml->pending_bytes = 0;
    xml->source->line_number = (uint64_t)xmlSAX2GetLineNumber(xml->parser);
    return !xml->source->failed;
}

static void on_open(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                    int namespace_count, const xmlChar **namespaces, int attribute_count,
                    int defaulted_count, const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
    struct xml *xml = context;
    struct xml_tag tag = {(const char *)name, xml->depth++, (size_t)attribute_count, attributes};
    xml->text.size = 0;
    if (!note_progress(xml))
        return;
    if (xml->depth > LIMIT_XML_DEPTH)
        source_fail(xml->source, "elements are nested more than %d deep", LIMIT_XML_DEPTH);
    else if (xml->handler.open != NULL)
        xml->handler.open(xml->handler.context, &tag);
}

static void on_close(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    (void)prefix, (void)uri;
    struct xml *xml = context;
    buffer_add(&xml->text, "", 1);
    xml->text.size = 0;
    xml->depth--;
    if (note_progress(xml))
        xml->handler.close(xml->handler.context, (const char *)name, (char *)xml->text.bytes);
}

static void on_text(void *context, const xmlChar *text, int size)
{
    struct xml *xml = context;
    if (!note_progress(xml))
        return;
    if (xml->text.size + (size_t)size > (size_t)LIMIT_LINE_MIB << 20)
        source_fail(xml->source, "the text is longer than %d MiB", LIMIT_LINE_MIB);
    else
        buffer_add(&xml->text, text, (size_t)size);
}

static void on_comment(void *context, const xmlChar *text)
{
    (void)text;
    note_progress(context);
}

static void on_entity(void *context, const xmlChar *name)
{
    struct xml *xml = context;
    note_progress(xml);
    source_fail(xml->source, "the entity '%.40s' is refused: algprof expands none", name);
    xmlStopParser(xml->parser);
}

static void on_entity_declaration(void *context, const xmlChar *name, int type,
                                  const xmlChar *public_id, const xmlChar *system_id,
                                  xmlChar *content) /* NOLINT(readability-non-const-parameter) */
{
    (void)type, (void)public_id, (void)system_id, (void)content;
    on_entity(context, name);
}

/* Defaults multiply as entities do: the parser adds them all to every element. */
static void on_attribute_declaration(void *context, const xmlChar *element, const xmlChar *name,
                                     int type, int presence, const xmlChar *preset,
                                     xmlEnumeration *choices)
{
    (void)element, (void)type, (void)presence;
    struct xml *xml = context;
    xmlFreeEnumeration(choices);
    if (preset != NULL && note_progress(xml))
        source_fail(xml->source, "a default for the attribute '%.40s' is refused", name);
}

static void on_error(void *context, xml_error *error)
{
    struct xml *xml = context;
    if (error->level < XML_ERR_ERROR)
        return;
    if (error->line > 0)
        xml->source->line_number = (uint64_t)error->line;
    const char *message = error->message != NULL ? error->message : "";
    /* libxml2's own words for this are "Extra content at the end of the document". */
    if (error->code == XML_ERR_DOCUMENT_END && xml->depth > 0)
        source_fail(xml->source, "the file is truncated: its elements are not closed");
    else
        source_fail(xml->source, "the XML is truncated or corrupt: %.*s",
                    (int)strcspn(message, "\n"), message);
}

static void begin(struct xml *xml, struct source *source, struct xml_handler handler)
{
    /* Loading a DTD or an entity is the work of handlers that this list leaves out. */
    xmlSAXHandler handlers = {.initialized = XML_SAX2_MAGIC,
                              .startElementNs = on_open,
                              .endElementNs = on_close,
                              .characters = on_text,
                              .ignorableWhitespace = on_text,
                              .cdataBlock = on_text,
                              .comment = on_comment,
                              .reference = on_entity,
                              .entityDecl = on_entity_declaration,
                              .attributeDecl = on_attribute_declaration};
    *xml = (struct xml){.source = source, .handler = handler};
    xml->parser = xmlCreatePushParserCtxt(&handlers, xml, NULL, 0, NULL);
    if (xml->parser == NULL)
        memory_exhausted();
    xmlCtxtUseOptions(xml->parser, XML_PARSE_NONET);
    /* Not the parser's own handler, which would miss the errors of a conversion to UTF-8. */
    xmlSetStructuredErrorFunc(xml, on_error);
}

static void feed(struct xml *xml, const char *bytes, size_t size)
{
    for (size_t at = 0; at < size && !xml->source->failed; at += PIECE_SIZE) {
        size_t piece = size - at < PIECE_SIZE ? size - at : PIECE_SIZE;
        xml->pending_bytes += piece;
        xmlParseChunk(xml->parser, bytes + at, (int)piece, false);
        if (xml->pending_bytes > (size_t)LIMIT_XML_MARKUP_KIB << 10)
            source_fail(xml->source, "a tag or comment is longer than %d KiB",
                        LIMIT_XML_MARKUP_KIB);
    }
}

static void end(struct xml *xml)
{
    if (!xml->source->failed && xmlParseChunk(xml->parser, NULL, 0, true) != 0)
        source_fail(xml->source, "the XML is truncated or corrupt");
    xmlSetStructuredErrorFunc(NULL, NULL);
    /* The parser makes a document of its own accord to hold declarations. */
    xmlFreeDoc(xml->parser->myDoc);
    xmlFreeParserCtxt(xml->parser);
    free(xml->text.bytes);
}

void xml_read(struct source *source, struct xml_handler handler)
{
    struct xml xml;
    begin(&xml, source, handler);
    for (const char *text = NULL; (text = source_text(source)) != NULL;)
        feed(&xml, text, strlen(text));
    end(&xml);
}

void xml_read_text(const char *text, struct xml_handler handler)
{
    struct source source = {.path = ""};
    struct xml xml;
    begin(&xml, &source, handler);
    feed(&xml, text, strlen(text));
    end(&xml);
}
