/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/costs/collected.h"

#include "vgtool/base/options.h"

Component ledger_no_component = {.name = "", .hook = ""};
Account ledger_general;

Sheet *ledger_sheet(Account *account, UInt thread, Component *component)
{
    static ULong last_batch;

    if (!options.separate_threads)
        thread = 0;

    UWord key = (UWord)thread << 32 | (component->id + 1);
    Sheet **sheet = (Sheet **)map_at(&account->sheets, key);
    if (!*sheet) {
        *sheet = VG_(malloc)("algprof.sheet", sizeof **sheet);
        **sheet = (Sheet){.thread = thread, .component = component};
        if (account->batches.count == 0)
            ARRAY_PUSH(account->batches) = ++last_batch;
    }
    return *sheet;
}

static void free_groups(Sheet *sheet)
{
    tally_free(&sheet->group_numbers);
    ARRAY_FREE(sheet->groups);
}

void sheet_ungroup(Sheet *sheet)
{
    for (UWord at = 0; at < sheet->groups.count; at++) {
        UInt first = (sheet->group_numbers.entries[at].key - 1) * BLOCKS_PER_GROUP;
        for (UInt i = 0; i < BLOCKS_PER_GROUP; i++)
            sheet_add(sheet, cost_key(COST_BLOCK, first + i, 0, 0),
                      sheet->groups.items[at].runs[i]);
    }
    free_groups(sheet);
}

void sheet_add_up(const Sheet *sheet, ULong *total)
{
    for (UInt i = 0; i < sheet->costs.count; i++) {
        const TallyEntry *entry = &sheet->costs.entries[i];
        if (cost_kind(entry->key) == COST_THREAD)
            total[cost_field(entry->key) - FIELD_OF_COLUMN(0)] += entry->sum;
    }
}

void ledger_add_up(const Account *account, ULong *total)
{
    for (MapEntry *entry = NULL; (entry = map_next(&account->sheets, entry));)
        sheet_add_up((const Sheet *)entry->value, total);
}

void ledger_merge(Account *to, Account *from)
{
    for (UWord i = 0; i < from->batches.count; i++)
        ARRAY_PUSH(to->batches) = from->batches.items[i];
    /* Sheets arrive in hash order, and would pile up in a map that grew meanwhile. */
    map_reserve(&to->sheets, from->sheets.used);
    for (MapEntry *entry = NULL; (entry = map_next(&from->sheets, entry));) {
        Sheet *sheet = (Sheet *)entry->value;
        sheet_ungroup(sheet);
        tally_merge(&ledger_sheet(to, sheet->thread, sheet->component)->costs, &sheet->costs);
    }
    ledger_clear(from);
}

void ledger_clear(Account *account)
{
    for (MapEntry *entry = NULL; (entry = map_next(&account->sheets, entry));) {
        Sheet *sheet = (Sheet *)entry->value;
        tally_free(&sheet->costs);
        free_groups(sheet);
        VG_(free)(sheet);
    }
    map_free(&account->sheets);
    ARRAY_FREE(account->batches);
}
