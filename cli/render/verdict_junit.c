/* SPDX-License-Identifier: MIT */
/* JUnit XML: a test case for each component, and one for whether the runs could be compared. */
#include <libxml/tree.h>
#include <stdlib.h>
#include <string.h>

#include "base/escape.h"
#include "cli/render/verdict.h"

#define COMPARISON_CASE "(comparable)"
#define XML(text) ((const xmlChar *)(text))

static void *checked(void *pointer)
{
    if (pointer == NULL)
        memory_exhausted();
    return pointer;
}

/* XML has no way to write control characters, U+FFFE or U+FFFF. The caller frees the result. */
static char *fit_for_xml(const char *text)
{
    char *fit = escape_terminal(text);
    for (char *c = fit; (c = strstr(c, "\xef\xbf")) != NULL; c += 2) {
        if (c[2] == '\xbe' || c[2] == '\xbf')
            c[2] = '\xbd';
    }
    return fit;
}

static xmlNode *add_child(xmlNode *parent, const char *name)
{
    return checked(xmlNewChild(parent, NULL, XML(name), NULL));
}

PRINTF_LIKE(3, 4)
static void set(xmlNode *node, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    char *fit = fit_for_xml(text);
    checked(xmlSetProp(node, XML(name), XML(fit)));
    free(fit);
    free(text);
}

/* Takes over the line. */
static void add_line(xmlNode *node, char *line)
{
    char *fit = fit_for_xml(line);
    xmlNodeAddContent(node, XML(fit));
    xmlNodeAddContent(node, XML("\n"));
    free(fit);
    free(line);
}

/* Releases the lines. */
static void add_lines(xmlNode *node, struct names *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        add_line(node, text_copy(lines->texts[i]));
    names_release(lines);
}

struct test_case {
    xmlNode *node;
    xmlNode *failure; /* some readers show only one, so it holds all that failed */
    xmlNode *output;
};

struct suite {
    const struct verdict *verdict;
    struct names names;
    struct test_case *cases;
    size_t failures;
    size_t errors;
};

static const char *case_name(const struct finding *finding)
{
    return finding_has_amounts(finding) ? finding->component : COMPARISON_CASE;
}

static void add_finding(struct suite *suite, const struct finding *finding)
{
    struct test_case *test = &suite->cases[names_find(&suite->names, case_name(finding))];
    char *sentence = finding_sentence(finding);
    bool fails = finding_fails(finding) && verdict_fails(suite->verdict);
    if (fails && test->failure == NULL) {
        bool is_error = !finding_has_amounts(finding);
        test->failure = add_child(test->node, is_error ? "error" : "failure");
        set(test->failure, "type", "%s", finding_kind_name(finding->kind));
        set(test->failure, "message", "%s", sentence);
        ++*(is_error ? &suite->errors : &suite->failures);
    }
    if (!fails && test->output == NULL)
        test->output = add_child(test->node, "system-out");
    xmlNode *details = fails ? test->failure : test->output;
    add_line(details, sentence);
    for (size_t i = 0; i < finding->growth_cause_count; i++) {
        struct names lines = {0};
        growth_cause_list_lines(finding, &finding->growth_causes[i], &lines);
        add_lines(details, &lines);
    }
}

static void add_cases(struct suite *suite, xmlNode *parent, const char *class_name)
{
    const struct verdict *verdict = suite->verdict;
    names_add(&suite->names, COMPARISON_CASE);
    for (size_t i = 0; i < verdict->components.count; i++)
        names_add(&suite->names, verdict->components.texts[i]);
    for (size_t i = 0; i < verdict->finding_count; i++)
        names_add(&suite->names, case_name(&verdict->findings[i]));
    suite->cases = memory_zeroed(suite->names.count, sizeof *suite->cases);
    for (size_t i = 0; i < suite->names.count; i++) {
        suite->cases[i].node = add_child(parent, "testcase");
        set(suite->cases[i].node, "classname", "%s", class_name);
        set(suite->cases[i].node, "name", "%s", suite->names.texts[i]);
    }
    for (size_t i = 0; i < verdict->finding_count; i++)
        add_finding(suite, &verdict->findings[i]);
}

static void add_suite(xmlNode *root, const struct verdict *verdict)
{
    struct suite suite = {.verdict = verdict};
    xmlNode *node = add_child(root, "testsuite");
    char *name = verdict->project != NULL
                     ? text_format("algprof.%s.%s", verdict->project, verdict->experiment)
                     : text_copy("algprof");
    add_cases(&suite, node, name);
    bool is_skipped = verdict_outcome(verdict) == OUTCOME_NO_HISTORY;
    if (is_skipped)
        set(add_child(suite.cases[0].node, "skipped"), "message", "there is no history yet");

    xmlNode *output = add_child(node, "system-out");
    add_line(output, verdict_headline(verdict));
    add_line(output, text_format("%s against %s", verdict->run, verdict->against));
    struct names remarks = {0};
    verdict_list_remarks(verdict, &remarks);
    add_lines(output, &remarks);

    set(node, "name", "%s", name);
    set(node, "tests", "%zu", suite.names.count);
    set(node, "failures", "%zu", suite.failures);
    set(node, "errors", "%zu", suite.errors);
    set(node, "skipped", "%d", is_skipped);
    free(name);
    free(suite.cases);
    names_release(&suite.names);
}

void render_verdict_junit(const struct verdict *verdict, FILE *stream)
{
    xmlDoc *document = checked(xmlNewDoc(XML("1.0")));
    xmlNode *root = checked(xmlNewNode(NULL, XML("testsuites")));
    xmlDocSetRootElement(document, root);
    add_suite(root, verdict);

    xmlChar *text = NULL;
    int size = 0;
    xmlDocDumpFormatMemoryEnc(document, &text, &size, "UTF-8", 1);
    fwrite(checked(text), 1, (size_t)size, stream);
    xmlFree(text);
    xmlFreeDoc(document);
}
