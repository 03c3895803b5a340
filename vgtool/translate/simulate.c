/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/translate/simulate.h"

#include "vgtool/base/options.h"
#include "vgtool/control/windows.h"
#include "vgtool/core/inserts.h"
#include "vgtool/core/postponed.h"
#include "vgtool/costs/cache.h"
#include "vgtool/costs/predictor.h"
#include "vgtool/stacks/transfer.h"
#include "vgtool/translate/ir.h"

/* An access's time is the Ir clock at the start of its block, then its number within that. */
#define ACCESS_NUMBER_BITS 12

/* An instruction and the size of its access, in one argument: each costs generated code a move. */
#define SOURCE_IS_STUB (1 << 16)
#define SOURCE_BLOCK_SHIFT 17

static UWord source_of(const Block *block, UInt instruction, UInt size)
{
    return (UWord)block->id << SOURCE_BLOCK_SHIFT |
           (block->kind == BLOCK_STUB ? SOURCE_IS_STUB : 0) | instruction << 8 | size;
}

static UWord size_of(UWord source)
{
    return (UChar)source;
}

static void charge(UWord source, Metric metric)
{
    UInt block = source >> SOURCE_BLOCK_SHIFT;

    if (source & SOURCE_IS_STUB)
        block = block_stub_use(block_by_id(block), transfer_stub_caller)->id;
    windows_charge_running(block, (UChar)(source >> 8), metric);
}

static inline void charge_misses(UWord source, CacheResult result, Metric first_level,
                                 Metric last_level)
{
    if (result != CACHE_HIT)
        charge(source, first_level);
    if (result == CACHE_MISSED_BOTH_LEVELS)
        charge(source, last_level);
}

static void on_fetch(UWord source, Addr address, ULong time)
{
    charge_misses(source, cache_access(CACHE_I1, address, size_of(source), time), METRIC_I1MR,
                  METRIC_ILMR);
}

static void on_read(UWord source, Addr address, ULong time)
{
    charge_misses(source, cache_access(CACHE_D1, address, size_of(source), time), METRIC_D1MR,
                  METRIC_DLMR);
}

static void on_write(UWord source, Addr address, ULong time)
{
    charge_misses(source, cache_access(CACHE_D1, address, size_of(source), time), METRIC_D1MW,
                  METRIC_DLMW);
}

static void on_guarded_access(UWord source, Addr address, UWord number, UWord is_write)
{
    if (!windows_are_simulating)
        return;
    charge(source, is_write ? METRIC_DW : METRIC_DR);
    (is_write ? on_write : on_read)(source, address,
                                    (metrics.now[0] << ACCESS_NUMBER_BITS) + 2 * number);
}

static void advance_clock(Metric metric, UWord amount)
{
    stack_take_readings();
    metrics.now[metrics.column[metric]] += amount;
}

static void on_conditional_branch(UWord source, Addr branch, UWord taken)
{
    advance_clock(METRIC_BC, 1);
    if (windows_are_simulating && predictor_misses_conditional(branch, taken))
        charge(source, METRIC_BCM);
}

static void on_indirect_branch(UWord source, Addr branch, Addr target)
{
    advance_clock(METRIC_BI, 1);
    if (windows_are_simulating && predictor_misses_indirect(branch, target))
        charge(source, METRIC_BIM);
}

/* Machine code. %rcx holds cache_directories, and %rdx the time. */

typedef struct {
    AccessKind kind;
    UWord source;
    UInt number; /* within its block */
    /* If the address is a constant. */
    Addr address;
    UWord first_line, last_line;
} Lookup;

static void write_next_time(const Lookup *lookup)
{
    if (insert_variable_in_rcx == &cache_directories) {
        asm_op_constant(ADD_CONSTANT, in(RDX), 2);
        return;
    }
    asm_op(LOAD, RCX, at_variable(&cache_directories));
    asm_op(LOAD, RDX, at_variable(&metrics.now[0]));
    asm_op_constant(SHIFT_LEFT, in(RDX), ACCESS_NUMBER_BITS);
    asm_op_constant(ADD_CONSTANT, in(RDX),
                    (postponed_amount(&metrics.now[0]) << ACCESS_NUMBER_BITS) +
                        (Int)(2 * lookup->number));
    insert_variable_in_rcx = &cache_directories;
}

/* Of the place whose number is in %rax, or is the line's if that is not 0. */
static Operand cell(FirstLevel level, SizeT column, UWord line)
{
    return (Operand){
        True, RCX, line != 0 ? NO_REGISTER : RAX,
        (Int)(level * sizeof(CacheDirectory) + column + line % CACHE_DIRECTORY_SIZE * sizeof line)};
}

#define START(level, line) cell(level, offsetof(CacheDirectory, starts), line)
#define USED_AT(level, line) cell(level, offsetof(CacheDirectory, used_at), line)

static void call_simulator(const Lookup *lookup)
{
    static const void *const helpers[] = {
        [ACCESS_FETCH] = on_fetch, [ACCESS_READ] = on_read, [ACCESS_WRITE] = on_write};

    asm_set(RAX, lookup->source);
    insert_call_and_stay(helpers[lookup->kind]);
}

static void write_known_lookup(const void *data, Register unused)
{
    const Lookup *lookup = data;
    FirstLevel level = lookup->kind == ACCESS_FETCH ? CACHE_I1 : CACHE_D1;
    UInt bits = cache_line_bits(level);

    write_next_time(lookup);
    for (UWord line = lookup->first_line; line <= lookup->last_line; line++) {
        Word start = (Word)(line << bits);
        if (start == (Int)start) {
            asm_op_constant(COMPARE_CONSTANT, START(level, line), (Int)start);
        } else {
            asm_set(RAX, start);
            asm_op(COMPARE, RAX, START(level, line));
        }
        asm_rarely(IF_NOT_EQUAL);
    }
    for (UWord line = lookup->first_line; line <= lookup->last_line; line++)
        asm_op(STORE, RDX, USED_AT(level, line));
    asm_begin_rare();
    asm_set(R11, lookup->address);
    call_simulator(lookup);
    asm_jump_back();
    asm_end_rare();
}

/* An access that spans two lines always calls the helper. */
static void write_lookup(const void *data, Register address)
{
    const Lookup *lookup = data;

    write_next_time(lookup);
    asm_op(LOAD | OF_32_BITS, RAX, in(address));
    asm_op_constant(SHIFT_RIGHT | OF_32_BITS, in(RAX), (Int)cache_line_bits(CACHE_D1));
    asm_op_constant(AND_CONSTANT | OF_32_BITS, in(RAX), CACHE_DIRECTORY_SIZE - 1);
    asm_op(LOAD, R11, in(address));
    asm_op(SUBTRACT, R11, START(CACHE_D1, 0));
    asm_op_constant(COMPARE_CONSTANT, in(R11),
                    (Int)(options.d1.line_size - size_of(lookup->source)));
    asm_rarely(IF_ABOVE);
    asm_op(STORE, RDX, USED_AT(CACHE_D1, 0));
    asm_begin_rare();
    asm_op(ADD, R11, START(CACHE_D1, 0));
    call_simulator(lookup);
    asm_jump_back();
    asm_end_rare();
}

static void simulate_data(Emitter *emitter, AccessKind kind, UWord source, IRExpr *address)
{
    Addr known = address->tag == Iex_Const ? address->Iex.Const.con->Ico.U64 : 0;
    UWord line = known >> cache_line_bits(CACHE_D1);
    Lookup *lookup = INSERT_DATA(Lookup, kind, source, ++emitter->accesses, known, line, line);

    if (line != 0 && (known + size_of(source) - 1) >> cache_line_bits(CACHE_D1) == line)
        insert_add(emitter->out, INSERT_PLAIN, write_known_lookup, lookup, NULL);
    else
        insert_add(emitter->out, INSERT_PLAIN, write_lookup, lookup, address);
}

/* Only the first instruction to reach into a line can miss it. */
static void simulate_fetch(Emitter *emitter, UWord source, Addr address)
{
    UWord first = address >> cache_line_bits(CACHE_I1);
    UWord last = (address + size_of(source) - 1) >> cache_line_bits(CACHE_I1);

    first += first == emitter->fetched_line;
    if (first <= last)
        insert_add(
            emitter->out, INSERT_PLAIN, write_known_lookup,
            INSERT_DATA(Lookup, ACCESS_FETCH, source, ++emitter->accesses, address, first, last),
            NULL);
    emitter->fetched_line = last;
}

void simulate_access(Emitter *emitter, const Block *block, const Access *access)
{
    UInt size =
        VG_MIN(VG_MIN(access->size, 128), VG_MIN(options.d1.line_size, options.ll.line_size));
    UWord source = source_of(block, access->instruction, size);

    if (access->kind == ACCESS_FETCH)
        simulate_fetch(emitter, source_of(block, access->instruction, access->size),
                       access->address->Iex.Const.con->Ico.U64);
    else if (!access->guard)
        simulate_data(emitter, access->kind, source, access->address);
    else
        IR_CALL(emitter->out, access->guard, on_guarded_access,
                mkIRExprVec_4(ir_word(source), access->address, ir_word(++emitter->accesses),
                              ir_word(access->kind == ACCESS_WRITE)));
}

void simulate_stub(Emitter *emitter, const Block *use, Addr table_entry)
{
    Addr address = use->address;

    for (UInt i = 0; i < use->length; address += use->instructions[i++].size)
        simulate_fetch(emitter, source_of(use, i, use->instructions[i].size), address);
    simulate_data(emitter, ACCESS_READ, source_of(use, use->length - 1, sizeof(Addr)),
                  ir_word(table_entry));
}

static void simulate_branch(IRSB *out, const Segment *segment)
{
    const Block *block = segment->block;
    const Instruction *branch = &block->instructions[block->length - 1];
    IRExpr *source = ir_word(source_of(block, block->length - 1, 0));
    IRExpr *address = ir_word(segment->last_instruction);

    if (branch->is_conditional_branch) {
        const IRStmt *exit = segment->superblock->stmts[segment->end];
        IRExpr *taken = ir_unop(out, Iop_1Uto64, exit->Ist.Exit.guard);
        /* The condition may have been turned round. */
        if (exit->Ist.Exit.dst->Ico.U64 == segment->next_instruction)
            taken = ir_binop(out, Iop_Xor64, taken, ir_word(1));
        IR_CALL(out, NULL, on_conditional_branch, mkIRExprVec_3(source, address, taken));
    } else if (branch->is_indirect_branch) {
        IR_CALL(out, NULL, on_indirect_branch,
                mkIRExprVec_3(source, address, segment->superblock->next));
    }
}

void simulate_segment_end(Emitter *emitter)
{
    const Block *block = emitter->segment->block;
    UInt divisions = 0;

    for (UInt i = 0; i < block->length; i++)
        divisions += block->instructions[i].is_division;
    if (divisions != 0)
        IR_CALL(emitter->out, NULL, advance_clock,
                mkIRExprVec_2(ir_word(METRIC_DIV), ir_word(divisions)));
    if (options.branch_sim)
        simulate_branch(emitter->out, emitter->segment);
}
