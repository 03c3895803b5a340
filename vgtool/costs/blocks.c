/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/costs/blocks.h"

#include "vgtool/base/memory.h"
#include "vgtool/base/options.h"
#include "vgtool/symbols/inlining.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcprint.h"

static ARRAY_OF(Block *) blocks; /* by id - 1 */

static UWord hash_shape(const Block *shape, const Instruction *instructions)
{
    UWord hash = shape->address * 31 + (UWord)shape->origin;

    for (UInt i = 0; i < shape->length; i++)
        hash = hash * 33 + instructions[i].size + instructions[i].is_continued;
    return hash | 1UL << 63;
}

static Bool has_shape(const Block *block, const Block *shape, const Instruction *instructions)
{
    return block->address == shape->address && block->function == shape->function &&
           block->origin == shape->origin && block->kind == shape->kind &&
           block->length == shape->length && block->ends_in_call == shape->ends_in_call &&
           block->loads_stack_pointer == shape->loads_stack_pointer &&
           VG_(memcmp)(block->instructions, instructions, shape->length * sizeof(Instruction)) == 0;
}

Block *block_get(const Block *shape, const Instruction *instructions)
{
    Object *object = object_at(shape->address);
    UWord key = hash_shape(shape, instructions);
    Block **slot;

    for (; *(slot = (Block **)map_at(&object->blocks, key)); key++)
        if (has_shape(*slot, shape, instructions))
            return *slot;

    SizeT size = shape->length * sizeof(Instruction);
    Block *block = memory_permanent(sizeof *block + size);
    *block = *shape;
    VG_(memcpy)(block->instructions, instructions, size);
    block->bias = object->bias;
    block->lines = NULL;
    ARRAY_PUSH(blocks) = block;
    block->id = blocks.count;
    if (block->id == BLOCK_LIMIT) {
        VG_(fmsg)("algprof: the job has run more blocks of code than can be counted\n");
        VG_(exit)(1);
    }
    *slot = block;
    return block;
}

static Block *stub_use(Addr address, UInt length, const Instruction *instructions, Block *caller)
{
    Block shape = {.address = address,
                   .function = caller->function,
                   .origin = caller,
                   .kind = BLOCK_STUB_USE,
                   .length = length};

    return block_get(&shape, instructions);
}

Block *block_stub_use(const Block *stub, Block *caller)
{
    return stub_use(stub->address, stub->length, stub->instructions, caller);
}

Block *block_stub_bypass(Addr address, const Stub *stub, Block *caller)
{
    Instruction instructions[STUB_MAX_LENGTH];

    VG_(memset)(instructions, 0, sizeof instructions);
    for (UInt i = 0; i < stub->length; i++)
        instructions[i].size = stub->sizes[i];
    instructions[stub->length - 1].reads = options.cache_sim;
    return stub_use(address, stub->length, instructions, caller);
}

Block *block_jump(Block *origin, Addr target)
{
    Block shape = {
        .address = target, .function = origin->function, .origin = origin, .kind = BLOCK_JUMP};

    return block_get(&shape, origin->instructions);
}

Block *block_site(Block *block)
{
    Instruction last;

    if (block->kind == BLOCK_SITE)
        return block;
    VG_(memset)(&last, 0, sizeof last);
    last.size = block->instructions[block->length - 1].size;
    return block_get(&(Block){.address = block_end(block) - last.size,
                              .function = block->function,
                              .kind = BLOCK_SITE,
                              .length = 1,
                              .ends_in_call = block->ends_in_call,
                              .loads_stack_pointer = block->loads_stack_pointer},
                     &last);
}

Block *block_by_id(UInt id)
{
    return blocks.items[id - 1];
}

Addr block_end(const Block *block)
{
    Addr end = block->address;

    for (UInt i = 0; i < block->length; i++)
        end += block->instructions[i].size;
    return end;
}

static Bool is_same_line(const SourceLine *a, const SourceLine *b)
{
    return a->position.file == b->position.file && a->position.line == b->position.line &&
           a->inlining == b->inlining;
}

static void mark_ends(SourceLine *lines, UInt count)
{
    for (UInt i = count; i > 0; i--)
        lines[i - 1].end = i < count && is_same_line(&lines[i - 1], &lines[i]) ? lines[i].end : i;
}

static const SourceLine *find_lines(Block *block, Bool with_inlining)
{
    if (block->lines)
        return block->lines;

    UInt count = block->kind == BLOCK_JUMP ? 1 : block->length;
    Addr address = block->address;
    block->lines = memory_permanent(count * sizeof(SourceLine));
    for (UInt i = 0; i < count; i++) {
        Position position = position_at(address);
        UInt inlining = with_inlining ? inlining_at(address) : 0;
        /* Inlined code may be from any file, and would pass for the user's own in this one. */
        if (position.line == 0)
            position.file = inlining == 0 ? block->function->position.file : name_unknown();
        block->lines[i] = (SourceLine){.position = position, .inlining = inlining};
        if (i + 1 < count)
            address += block->instructions[i].size;
    }
    mark_ends(block->lines, count);
    return block->lines;
}

const SourceLine *block_lines(Block *block)
{
    return find_lines(block, True);
}

/* Inlined calls take time to read, and a function that is on no call path was never counted. */
void blocks_unload(Object *object)
{
    for (MapEntry *entry = NULL; (entry = map_next(&object->blocks, entry));) {
        Block *block = (Block *)entry->value;
        if (block->kind != BLOCK_STUB && block->kind != BLOCK_STUB_USE)
            find_lines(block, block->function->contexts != NULL);
    }
}
