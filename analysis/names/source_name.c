/* SPDX-License-Identifier: MIT */
#include "analysis/names/source_name.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

char *source_name_of(const char *symbol, const char *file, enum origin *origin)
{
    *origin = ORIGIN_WHOLE;
    if (strpbrk(symbol, ".'_") == NULL)
        return NULL;
    size_t length = strlen(symbol);
    char *name = memcpy(memory_zeroed(length + sizeof SPELLING_REGION, 1), symbol, length);
    *origin = spelling_cut_suffixes(name, file).origin;
    spelling_decode_fortran(name, file);
    if (!text_equal(name, symbol))
        return name;
    free(name);
    return NULL;
}
