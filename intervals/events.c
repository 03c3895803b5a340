/* SPDX-License-Identifier: MIT */
#include "intervals/events.h"

#include "intervals/rules.h"

static void enqueue(struct algprof_event_queue *queue, struct algprof_event_record *record)
{
    record->previous = queue->newest;
    record->next = NULL;
    *(queue->newest ? &queue->newest->next : &queue->oldest) = record;
    queue->newest = record;
    queue->count++;
}

static void dequeue(struct algprof_event_queue *queue, struct algprof_event_record *record)
{
    *(record->previous ? &record->previous->next : &queue->oldest) = record->next;
    *(record->next ? &record->next->previous : &queue->newest) = record->previous;
    queue->count--;
}

static void release_queue(const struct algprof_events *events, struct algprof_event_record *record)
{
    while (record) {
        struct algprof_event_record *next = record->next;
        events->allocator->release(record);
        record = next;
    }
}

void algprof_events_release(struct algprof_events *events)
{
    release_queue(events, events->open.oldest);
    release_queue(events, events->ended.oldest);
    algprof_release(events->allocator, events->spare);
    algprof_table_release(&events->by_id, events->allocator);
}

struct algprof_event_record *algprof_events_find(const struct algprof_events *events, uint64_t id)
{
    struct algprof_link *link = algprof_table_find(&events->by_id, id, NULL);

    return link ? ALGPROF_CONTAINER(link, struct algprof_event_record, link) : NULL;
}

static void forget_id(struct algprof_events *events, struct algprof_event_record *record)
{
    if (record->has_id)
        algprof_table_remove(&events->by_id, &record->link);
    record->has_id = false;
}

/* The record of an event that ended long ago, or NULL. */
static struct algprof_event_record *recycle(struct algprof_events *events)
{
    struct algprof_event_record *record = events->ended.oldest;

    if (events->ended.count <= ALGPROF_REMEMBERED_EVENTS)
        return NULL;
    dequeue(&events->ended, record);
    if (record->hook_count > 0) {
        enqueue(&events->ended, record);
        return NULL;
    }
    forget_id(events, record);
    return record;
}

bool algprof_events_reserve(struct algprof_events *events)
{
    if (!events->spare)
        events->spare = recycle(events);
    if (!events->spare)
        events->spare = events->allocator->allocate(sizeof *events->spare);
    return events->spare && algprof_table_reserve(&events->by_id, events->allocator);
}

struct algprof_event_record *algprof_events_copy(struct algprof_events *events,
                                                 const struct algprof_event_record *original)
{
    struct algprof_event_record *record = events->spare;

    events->spare = NULL;
    *record = *original;
    record->event.backend_data = NULL;
    record->starter = NULL;
    record->hook_count = 0;
    record->is_due = false;
    enqueue(&events->open, record);
    if (record->has_id)
        algprof_table_add(&events->by_id, &record->link, original->link.hash);
    events->admitted_count += record->event.admitted;
    events->serial_count += record->serial;
    return record;
}

struct algprof_event_record *algprof_events_sole(const struct algprof_events *events)
{
    return events->open.count == 1 ? events->open.oldest : NULL;
}

void algprof_events_forget_thread(struct algprof_events *events,
                                  const struct algprof_thread *thread)
{
    for (struct algprof_event_record *record = events->open.oldest; record; record = record->next)
        if (record->starter == thread)
            record->starter = NULL;
}

/* The serial event that this thread began, or else the oldest. */
static struct algprof_event_record *find_serial(const struct algprof_events *events,
                                                const struct algprof_thread *thread,
                                                bool lacking_id)
{
    struct algprof_event_record *oldest = NULL;

    if (events->serial_count == 0)
        return NULL;
    for (struct algprof_event_record *record = events->open.oldest; record; record = record->next) {
        if (!record->serial || (lacking_id && record->has_id))
            continue;
        if (record->starter == thread)
            return record;
        if (!oldest)
            oldest = record;
    }
    return oldest;
}

static void end_event(struct algprof_events *events, struct algprof_event_record *record,
                      enum algprof_event_ending ending, struct algprof_event_change *change)
{
    dequeue(&events->open, record);
    enqueue(&events->ended, record);
    events->admitted_count -= record->event.admitted;
    events->serial_count -= record->serial;
    events->due_count -= record->is_due;
    record->is_held = record->is_due = false;
    record->open = false;
    record->serial = false;
    change->ended = record;
    change->ending = ending;
}

void algprof_events_let_go(struct algprof_events *events, struct algprof_event_record *record)
{
    record->is_due = record->is_held;
    events->due_count += record->is_due;
}

static void end_due(struct algprof_events *events, struct algprof_event_change *change)
{
    struct algprof_event_record *record = events->open.oldest;

    while (!record->is_due)
        record = record->next;
    end_event(events, record, ALGPROF_ENDED_BY_INCIDENT, change);
}

/* Prefers an event that has no open hook. */
static void end_oldest(struct algprof_events *events, struct algprof_event_change *change)
{
    struct algprof_event_record *record = events->open.oldest;

    while (record && record->hook_count > 0)
        record = record->next;
    if (!record)
        record = events->open.oldest;
    if (record) {
        /* More calls may come with its id, and they must not begin a new event. */
        record->announced = true;
        end_event(events, record, ALGPROF_ENDED_BY_LIMIT, change);
    }
}

static void open_event(struct algprof_events *events, struct algprof_event_record *record)
{
    record->open = true;
    if (events->open.newest) {
        events->open.newest->event.overlapped = true;
        record->event.overlapped = true;
    }
    enqueue(&events->open, record);
    events->admitted_count += record->event.admitted;
}

struct algprof_event_record *algprof_events_reopen(struct algprof_events *events, uint64_t id)
{
    struct algprof_event_record *record = algprof_events_find(events, id);

    if (!record || record->open)
        return NULL;
    dequeue(&events->ended, record);
    open_event(events, record);
    return record;
}

static struct algprof_event_record *begin_event(struct algprof_events *events,
                                                const struct algprof_rules *rules,
                                                const struct algprof_event_call *source,
                                                uint64_t number,
                                                struct algprof_event_change *change)
{
    struct algprof_event_record *record = events->spare;

    /* A call ends at most one event. */
    if (events->open.count >= ALGPROF_MAX_OPEN_EVENTS && !change->ended &&
        !source->point->is_end_event)
        end_oldest(events, change);

    events->spare = NULL;
    *record = (struct algprof_event_record){0};
    record->event.number = number;
    if (number > events->last_number)
        events->last_number = number;
    record->event.admitted = algprof_rules_admit(rules, record->event.number);
    open_event(events, record);
    change->begun = record;
    return record;
}

/* BeginEvent without an id. */
static void begin_serial(struct algprof_events *events, const struct algprof_rules *rules,
                         const struct algprof_event_call *source,
                         struct algprof_event_change *change)
{
    struct algprof_event_record *previous = find_serial(events, source->thread, false);
    struct algprof_event_record *record = source->working_for;

    /* One that another thread began is not late, but runs alongside. */
    if (previous && (!previous->starter || previous->starter == source->thread))
        end_event(events, previous,
                  previous->is_held ? ALGPROF_ENDED_BY_INCIDENT : ALGPROF_ENDED_BY_NEXT, change);
    if (!record || !record->open || record->announced)
        record = begin_event(events, rules, source, events->last_number + 1, change);
    record->announced = true;
    record->serial = true;
    record->starter = source->thread;
    events->serial_count++;
}

/* The event of a `before` or an incident that has an id. */
static struct algprof_event_record *identify(struct algprof_events *events,
                                             const struct algprof_rules *rules,
                                             const struct algprof_event_call *source,
                                             struct algprof_event_change *change)
{
    struct algprof_event_record *known = algprof_events_find(events, source->call->id);

    if (known && known->open)
        return known;

    struct algprof_event_record *record = find_serial(events, source->thread, true);
    if (known) {
        /*
         * The call is late, or the id is used again. An execute shows the latter if BeginEvent has
         * just come without an id, or if this framework does not send it.
         */
        bool reused = source->point->is_begin_event ||
                      (source->point->is_execute && (record || !known->announced));
        if (!reused)
            return known;
        forget_id(events, known);
    }
    uint64_t number = source->call->id - events->first_id + 1;
    if (!events->ids_count || known || source->call->id < events->first_id || number == 0)
        number = events->last_number + 1;
    if (!record)
        record = begin_event(events, rules, source, number, change);
    record->has_id = record->event.has_id = true;
    record->event.id = source->call->id;
    algprof_table_add(&events->by_id, &record->link, source->call->id);
    return record;
}

struct algprof_event_change algprof_events_apply(struct algprof_events *events,
                                                 const struct algprof_rules *rules,
                                                 const struct algprof_event_call *source)
{
    const struct algprof_call *call = source->call;
    struct algprof_event_change change = {0};

    if (source->point->is_first_id) {
        events->ids_count = call->has_id;
        events->first_id = call->id;
    } else if (call->kind != ALGPROF_CALL_AFTER && call->has_id) {
        change.named = identify(events, rules, source, &change);
        change.named->announced |= source->point->is_begin_event;
    } else if (call->kind != ALGPROF_CALL_AFTER && source->point->is_begin_event) {
        begin_serial(events, rules, source, &change);
    }

    if (call->kind != ALGPROF_CALL_BEFORE && source->point->is_end_event) {
        struct algprof_event_record *record = call->has_id
                                                  ? algprof_events_find(events, call->id)
                                                  : find_serial(events, source->thread, false);
        if (record && record->open && !record->is_held) {
            if (source->can_hold && record == source->working_for)
                change.must_hold = true;
            else
                end_event(events, record, ALGPROF_ENDED_BY_INCIDENT, &change);
        }
    }
    /* A hook that is still open when its thread begins another event has lost its `after`. */
    if (!change.ended && change.begun && source->held)
        end_event(events, source->held, ALGPROF_ENDED_BY_INCIDENT, &change);
    if (!change.ended && events->due_count > 0)
        end_due(events, &change);
    return change;
}
