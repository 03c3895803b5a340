/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/dump/profile_lines.h"

#include "dumps/format.h"
#include "vgtool/base/metrics.h"
#include "vgtool/base/options.h"
#include "vgtool/symbols/inlining.h"

#include "pub_tool_libcbase.h"

/* Longer steps would be no shorter than the position itself. */
#define LONGEST_STEP 1000

static void add_name(LineWriter *writer, const HChar *key, Map *numbers, UWord identity, Name name)
{
    const HChar *string = name_text(name);
    Text *text = &writer->text;

    text_add(text, key);
    /* A name that looks like a number can only be written with one. */
    if (options.compress_strings || (string[0] == '(' && VG_(isdigit)(string[1]))) {
        UWord *number = map_at(numbers, identity);
        Bool is_known = *number != 0;
        if (!is_known)
            *number = numbers->used;
        text_add_char(text, '(');
        text_add_number(text, *number);
        text_add(text, is_known ? ")\n" : ") ");
        if (is_known)
            return;
    }
    text_add_printable(text, string);
    text_add_char(text, '\n');
}

static void add_object(LineWriter *writer, const HChar *key, Name object)
{
    add_name(writer, key, &writer->object_numbers, object, object);
}

static void add_file(LineWriter *writer, const HChar *key, Name file)
{
    add_name(writer, key, &writer->file_numbers, file, file);
}

static void add_function(LineWriter *writer, const HChar *key, const Function *function)
{
    add_name(writer, key, &writer->function_numbers, function->id, function->name);
}

static void add_coordinate(LineWriter *writer, ULong value, ULong last, Bool is_address)
{
    Text *text = &writer->text;
    ULong step = value > last ? value - last : last - value;

    if (options.compress_pos && writer->has_last && value != 0 && step < LONGEST_STEP) {
        text_add_char(text, step == 0 ? '*' : value > last ? '+' : '-');
        if (step != 0)
            text_add_number(text, step);
    } else if (is_address) {
        text_printf(text, "0x%llx", value);
    } else {
        text_add_number(text, value);
    }
}

static void add_location(LineWriter *writer, Location where)
{
    if (options.dump_instr)
        add_coordinate(writer, where.offset, writer->last.offset, True);
    if (options.dump_instr && options.dump_line)
        text_add_char(&writer->text, ' ');
    if (options.dump_line)
        add_coordinate(writer, where.position.line, writer->last.position.line, False);
    else if (!options.dump_instr)
        text_add_char(&writer->text, '0');
}

static void move_to_file(LineWriter *writer, Name file)
{
    if (options.dump_line && file != writer->file) {
        add_file(writer, file == writer->function->position.file ? "fe=" : "fi=", file);
        writer->file = file;
    }
}

/* Its number in this file, after a record that defines it if it had none. */
static UWord number_inlining(LineWriter *writer, UInt id)
{
    UWord number = id != 0 ? map_get(&writer->inlining_numbers, id) : 0;

    if (id == 0 || number != 0)
        return number;
    Inlining inlining = inlining_by_id(id);
    UWord parent = number_inlining(writer, inlining.parent);
    number = writer->inlining_numbers.used + 1;
    *map_at(&writer->inlining_numbers, id) = number;
    text_printf(&writer->text, FORMAT_DUMP_RECORD "\tinline\t%lu\t%lu", number, parent);
    text_add_field(&writer->text, name_text(inlining.function));
    text_add_field(&writer->text, name_text(inlining.call.file));
    text_printf(&writer->text, "\t%u\n", inlining.call.line);
    return number;
}

static void move_to_inlining(LineWriter *writer, UInt id)
{
    if (id != writer->inlining) {
        UWord number = number_inlining(writer, id);
        text_printf(&writer->text, FORMAT_DUMP_RECORD "\tin\t%lu\n", number);
        writer->inlining = id;
    }
}

void lines_start_function(LineWriter *writer, const Function *function)
{
    const Function *previous = writer->function;

    text_add_char(&writer->text, '\n');
    if (!previous || previous->object != function->object)
        add_object(writer, "ob=", function->object);
    /* Readers disagree on the current file after fi=, so fl= is left out only if both fit. */
    if (!previous || previous->position.file != function->position.file ||
        writer->file != function->position.file)
        add_file(writer, "fl=", function->position.file);
    add_function(writer, "fn=", function);
    writer->function = function;
    writer->file = function->position.file;
    writer->inlining = 0;
    writer->has_last = False;
}

static void add_cost_line(LineWriter *writer, Location where, const ULong *cost, UInt columns)
{
    add_location(writer, where);
    /* The format lets final zeros be left out, but callgrind_annotate then warns. */
    for (UInt i = 0; i < columns; i++) {
        text_add_char(&writer->text, ' ');
        text_add_number(&writer->text, cost[i]);
    }
    text_add_char(&writer->text, '\n');
    writer->last = where;
    writer->has_last = True;
}

void lines_add_cost(LineWriter *writer, Location where, const ULong *cost)
{
    move_to_file(writer, where.position.file);
    move_to_inlining(writer, where.inlining);
    add_cost_line(writer, where, cost, metrics.count);
}

void lines_add_call(LineWriter *writer, Location where, const Function *callee, ULong calls,
                    const ULong *inclusive)
{
    move_to_file(writer, where.position.file);
    if (where.inlining != 0) {
        UWord number = number_inlining(writer, where.inlining);
        text_printf(&writer->text, FORMAT_DUMP_RECORD "\tfrom\t%lu\n", number);
    }
    if (calls == 0)
        text_add(&writer->text, FORMAT_DUMP_RECORD "\topen\n");
    if (callee->object != writer->function->object)
        add_object(writer, "cob=", callee->object);
    if (callee->position.file != writer->file || writer->file != writer->function->position.file)
        add_file(writer, "cfi=", callee->position.file);
    add_function(writer, "cfn=", callee);

    /* With a count of 0, callgrind_annotate would take the next line for self cost. */
    text_add(&writer->text, "calls=");
    text_add_number(&writer->text, calls != 0 ? calls : 1);
    text_add_char(&writer->text, ' ');
    add_location(writer, location_of(callee));
    text_add_char(&writer->text, '\n');
    add_cost_line(writer, where, inclusive, metrics.count);
}

void lines_add_jump(LineWriter *writer, Location where, Location target, ULong followed,
                    ULong executed)
{
    move_to_file(writer, where.position.file);
    if (options.dump_line && target.position.file != writer->file)
        add_file(writer, "jfi=", target.position.file);
    if (executed != 0)
        text_printf(&writer->text, "jcnd=%llu/%llu ", followed, executed);
    else
        text_printf(&writer->text, "jump=%llu ", followed);
    add_location(writer, target);
    text_add_char(&writer->text, '\n');
    add_cost_line(writer, where, NULL, 0);
}

void lines_free(LineWriter *writer)
{
    text_free(&writer->text);
    map_free(&writer->object_numbers);
    map_free(&writer->file_numbers);
    map_free(&writer->function_numbers);
    map_free(&writer->inlining_numbers);
}
