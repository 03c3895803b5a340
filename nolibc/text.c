/* SPDX-License-Identifier: MIT */
#include "nolibc/text.h"

enum {
    MAX_COMPARED = 128
};

struct algprof_text algprof_text_start(char *buffer, size_t size)
{
    if (size > 0)
        buffer[0] = '\0';
    return (struct algprof_text){.buffer = buffer, .size = size};
}

void algprof_text_add(struct algprof_text *text, const char *more)
{
    while (*more && text->length + 1 < text->size) {
        text->buffer[text->length++] = *more++;
        text->buffer[text->length] = '\0';
    }
}

void algprof_text_add_number(struct algprof_text *text, uint64_t number)
{
    char digits[sizeof "18446744073709551615"];
    char *first = digits + sizeof digits - 1;

    *first = '\0';
    do {
        *--first = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    algprof_text_add(text, first);
}

void algprof_text_add_point(struct algprof_text *text, const char *component, const char *hook)
{
    algprof_text_add(text, component);
    algprof_text_add(text, ".");
    algprof_text_add(text, hook);
}

size_t algprof_text_length(const char *text)
{
    /* Volatile, or the compiler would turn the loop into a call to strlen. */
    const volatile char *characters = text;
    size_t length = 0;

    while (characters[length])
        length++;
    return length;
}

char *algprof_text_find(const char *text, const char *wanted)
{
    for (; *text != '\0'; text++) {
        if (*text == *wanted && algprof_text_after(text, wanted) != NULL)
            return (char *)text;
    }
    return NULL;
}

bool algprof_text_equal(const char *a, const char *b)
{
    for (; *a == *b; a++, b++)
        if (!*a)
            return true;
    return false;
}

bool algprof_text_equal_any_case(const char *a, const char *b)
{
    for (; algprof_lower(*a) == algprof_lower(*b); a++, b++)
        if (!*a)
            return true;
    return false;
}

bool algprof_text_to_boolean(const char *text, bool *value)
{
    size_t length = algprof_text_length(text);
    bool is_true = algprof_text_is_listed(text, length, "true yes on 1 ");
    if (!is_true && !algprof_text_is_listed(text, length, "false no off 0 "))
        return false;
    *value = is_true;
    return true;
}

bool algprof_text_is_listed(const char *characters, size_t length, const char *list)
{
    while (*list) {
        size_t i = 0;
        while (i < length && list[i] != ' ' && list[i] == algprof_lower(characters[i]))
            i++;
        if (i == length && list[i] == ' ')
            return true;
        while (*list++ != ' ')
            continue;
    }
    return false;
}

static unsigned smaller(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

unsigned algprof_text_distance(const char *wanted, const char *seen)
{
    /* row[n] is the distance from the part of `wanted` read so far to n characters of `seen`. */
    unsigned row[MAX_COMPARED + 1] = {0};
    unsigned length = 0;

    for (; length < MAX_COMPARED && seen[length]; length++)
        row[length + 1] = length + 1;
    for (; *wanted; wanted++) {
        if (wanted[0] == '.' && wanted[1] == '*') {
            for (unsigned n = 1; n <= length; n++)
                row[n] = smaller(row[n], row[n - 1]);
            wanted++;
            continue;
        }
        unsigned diagonal = row[0]++;
        for (unsigned n = 1; n <= length; n++) {
            unsigned changed = diagonal + (algprof_lower(*wanted) != algprof_lower(seen[n - 1]));
            diagonal = row[n];
            row[n] = smaller(changed, smaller(row[n], row[n - 1]) + 1);
        }
    }
    return row[length];
}
