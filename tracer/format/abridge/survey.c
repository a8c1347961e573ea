/* The first reading of the records. */
#include "format/abridge/survey.h"

/* Beyond so many, a fault's call is dropped like any other. The tracer limits each kind itself. */
enum { MOST_FAULTS = 4096 };

static const ClewFunction *find_function(ClewBytes name) {
    static const ClewFunction unknown;
    size_t length = clew_bytes_length(name);
    if (length > 2 && memcmp(name.end - 2, "_c", 2) == 0)
        length -= 2;
    for (const ClewFunction *row = clew_functions; row < clew_functions + CLEW_N_FUNCTIONS; row++)
        if (length > sizeof "MPI" && row->name[sizeof "MPI"] == (char)name.next[sizeof "MPI"] &&
            strlen(row->name) == length && memcmp(row->name, name.next, length) == 0)
            return row;
    return &unknown;
}

static void read_site(ClewAbridger *abridger, ClewBytes *body) {
    clew_bytes_number(body);
    clew_bytes_number(body);
    ClewCallRole role = clew_bytes_index(body, CLEW_N_CALL_ROLES);
    ClewCallForm form = clew_bytes_index(body, CLEW_N_FORMS);
    CLEW_ADD(abridger, sites, find_function(clew_bytes_part(body)), role, form);
}

static void read_datatype(ClewAbridger *abridger, ClewBytes *body) {
    int64_t size = (int64_t)(clew_bytes_number(body) & INT64_MAX);
    bool is_named = clew_bytes_length(clew_bytes_part(body)) > 0;
    CLEW_ADD(abridger, datatype_sizes, is_named || clew_bytes_number(body) ? size : -1);
}

static void turn_to_thread(ClewAbridger *abridger, ClewBytes *body) {
    uint32_t number = clew_bytes_index(body, INT32_MAX);
    uint32_t *index = clew_key_map_at(&abridger->thread_index, number, 0, 0);
    if (!*index)
        *index = CLEW_ADD(abridger, threads, number);
    abridger->bases.thread = *index;
    if (body->next < body->end)
        abridger->threads.at[*index].kernel_id = (uint32_t)clew_bytes_number(body);
}

void clew_follow_bases(ClewAbridger *abridger, ClewRecord type, ClewBytes *body) {
    ClewBases *bases = &abridger->bases;
    switch (type) {
    case CLEW_RECORD_THREAD:
        turn_to_thread(abridger, body);
        break;
    case CLEW_RECORD_WITHIN:
        abridger->threads.at[bases->thread].context = (uint32_t)clew_bytes_number(body);
        break;
    case CLEW_RECORD_CLOCK:
        clew_stream_clock_set(&bases->clock, body);
        break;
    case CLEW_RECORD_SKIP:
        bases->n_calls += clew_bytes_number(body);
        bases->n_requests += clew_bytes_number(body);
        clew_lengthen(abridger, &abridger->newest, clew_bytes_index(body, CLEW_LONGEST_LIST) + 1);
        break;
    case CLEW_RECORD_ARRAY:
        clew_survey_changes(abridger, clew_bytes_index(body, CLEW_LONGEST_LIST + 1), body);
        break;
    case CLEW_RECORD_FRAME_BEGIN:
    case CLEW_RECORD_FRAME_END:
    case CLEW_RECORD_REGION_BEGIN:
    case CLEW_RECORD_REGION_END:
    case CLEW_RECORD_ROUTINE_ENTRY:
    case CLEW_RECORD_ROUTINE_EXIT:
    case CLEW_RECORD_GAP:
        bases->moment += (uint64_t)clew_bytes_signed(body);
        break;
    default:
        break;
    }
}

uint32_t clew_surveyed_call_before(const ClewAbridger *abridger, uint32_t latest,
                                   uint64_t distance) {
    const ClewSurveyedCall *calls = abridger->calls.at;
    uint64_t number = abridger->bases.n_calls - 1 - distance;
    if (distance < latest && calls[latest - distance].number == number)
        return latest - (uint32_t)distance;
    uint32_t low = 1;
    for (uint32_t high = latest + 1; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (calls[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low <= latest && calls[low].number == number ? low : 0;
}

static uint32_t read_call(const ClewAbridger *abridger, ClewBytes *body) {
    return clew_surveyed_call_before(abridger, abridger->calls.count - 1, clew_bytes_number(body));
}

static void keep_fault(ClewAbridger *abridger, uint32_t call) {
    if (!abridger->wish->keeps_faults || abridger->n_faults >= MOST_FAULTS)
        return;
    abridger->n_faults += !abridger->calls.at[call].is_kept;
    abridger->calls.at[call].is_kept = true;
}

static void read_side(ClewAbridger *abridger, ClewBytes *body) {
    keep_fault(abridger, read_call(abridger, body));
    clew_bytes_number(body);
    clew_bytes_number(body);
}

static void read_misuse(ClewAbridger *abridger, ClewBytes *body) {
    uint64_t kind = clew_bytes_number(body);
    if (kind >= CLEW_N_MISUSES)
        return;
    read_side(abridger, body);
    clew_bytes_number(body);
    for (int i = 0; kind == CLEW_MISUSE_FREED && i < 2; i++)
        clew_bytes_number(body);
    if (kind != CLEW_MISUSE_UNMAPPED && kind <= CLEW_MISUSE_FREED && body->next < body->end)
        keep_fault(abridger, read_call(abridger, body));
}

static void read_parts(ClewAbridger *abridger, uint32_t call, ClewBytes *body) {
    clew_bytes_number(body);
    bool has_datatypes = clew_bytes_number(body) > 0;
    uint64_t repeats = has_datatypes ? 0 : (uint64_t)clew_bytes_signed(body);
    uint64_t distance = abridger->bases.n_calls - 1 - abridger->calls.at[call].number + repeats;
    uint32_t holder = clew_surveyed_call_before(abridger, abridger->calls.count - 1, distance);
    CLEW_ADD(abridger, part_lists, holder);
    clew_tie(abridger, call, holder);
}

static void read_annotation(ClewAbridger *abridger, ClewBytes *body) {
    uint64_t kind = clew_bytes_number(body);
    if (kind >= CLEW_N_ANNOTATION_KINDS)
        return;
    uint32_t call = read_call(abridger, body);
    uint32_t object = (uint32_t)clew_bytes_number(body);
    if (kind == CLEW_ANNOTATION_WINDOW || kind == CLEW_ANNOTATION_FILE)
        *clew_hold(abridger, CLEW_HOLD_OBJECT, object, 0) = call;
    else if (kind == CLEW_ANNOTATION_ATOMICITY)
        *clew_hold(abridger, CLEW_HOLD_ATOMICITY, object, 0) = call;
    else if (kind == CLEW_ANNOTATION_SEND_BUFFER)
        *clew_hold(abridger, CLEW_HOLD_ATTACHING, object, 0) = call;
    else if (kind == CLEW_ANNOTATION_PARTS && call)
        read_parts(abridger, call, body);
    else if (kind == CLEW_ANNOTATION_VIOLATION || kind == CLEW_ANNOTATION_LEAK)
        keep_fault(abridger, abridger->keeps_next = call);
}

static void read_visit(ClewAbridger *abridger, ClewRecord type, ClewBytes *body) {
    uint32_t *open = clew_key_map_at(&abridger->open_visits, clew_bytes_number(body), 0, 0);
    if (type == CLEW_RECORD_ROUTINE_ENTRY) {
        *open = CLEW_ADD(abridger, visits, *open, true);
        return;
    }
    uint32_t entry = *open;
    *open = abridger->visits.at[entry].outer;
    abridger->visits.at[entry].is_kept = false;
    CLEW_ADD(abridger, visits, 0, entry && entry < abridger->n_context_visits);
}

static void read_turns(ClewAbridger *abridger, ClewBytes *body) {
    ClewTurns turns = {.site = clew_bytes_index(body, abridger->sites.count - 1)};
    turns.object = clew_bytes_index(body, abridger->n_objects);
    turns.kind = (uint8_t)clew_bytes_index(body, CLEW_N_TURN_KINDS);
    turns.preparation = clew_bytes_index(body, abridger->n_preparations + 1);
    turns.peer = (int32_t)clew_bytes_index(body, INT32_MAX);
    turns.tag = (int32_t)clew_bytes_index(body, (size_t)INT32_MAX + 1);
    turns.stride = (uint16_t)clew_bytes_index(body, UINT16_MAX + 1);
    turns.count = clew_bytes_signed(body);
    CLEW_ADD(abridger, operations, turns);
}

static void read_totals(ClewAbridger *abridger, ClewBytes *body) {
    ClewSiteTotals totals = {.site = clew_bytes_index(body, abridger->sites.count - 1)};
    totals.context = (uint32_t)clew_bytes_number(body);
    totals.object = (uint32_t)clew_bytes_number(body);
    totals.calls = clew_bytes_number(body);
    totals.time = clew_bytes_number(body);
    totals.bytes = clew_bytes_number(body);
    if (!abridger->is_in_context)
        clew_add_totals(abridger, totals);
}

static void read_gap(ClewAbridger *abridger, ClewBytes *body) {
    ClewGapFacts *gap = &abridger->gap;
    clew_bytes_time(body);
    abridger->bases.clock.time = clew_bytes_time(body);
    int64_t first_event = clew_bytes_time(body);
    gap->first_event = first_event < gap->first_event ? first_event : gap->first_event;
    gap->n_calls += clew_bytes_number(body);
    gap->n_errors += clew_bytes_number(body);
    int64_t pause = clew_bytes_time(body);
    gap->longest_pause = pause > gap->longest_pause ? pause : gap->longest_pause;
    gap->busy += clew_bytes_number(body);
    gap->lost_requests |= clew_bytes_number(body) != 0;
    abridger->is_in_abridgement = false;
}

static void read_rare_record(ClewAbridger *abridger, ClewRecord type, ClewBytes *body) {
    clew_follow_bases(abridger, type, body);
    abridger->n_objects += type == CLEW_RECORD_COMM;
    abridger->is_in_abridgement |= type == CLEW_RECORD_SKIP;
    if (type == CLEW_RECORD_OVERHEAD)
        abridger->overhead = clew_bytes_number(body);
    else if (type == CLEW_RECORD_SITE)
        read_site(abridger, body);
    else if (type == CLEW_RECORD_DATATYPE)
        read_datatype(abridger, body);
    else if (type == CLEW_RECORD_MISUSE)
        read_misuse(abridger, body);
    else if (type == CLEW_RECORD_VARIABLE && clew_bytes_part(body).next)
        read_side(abridger, body);
    else if (type == CLEW_RECORD_ANNOTATION)
        read_annotation(abridger, body);
    else if (type == CLEW_RECORD_ROUTINE_ENTRY || type == CLEW_RECORD_ROUTINE_EXIT)
        read_visit(abridger, type, body);
    else if (type == CLEW_RECORD_TURNS)
        read_turns(abridger, body);
    else if (type == CLEW_RECORD_TOTALS)
        read_totals(abridger, body);
    else if (type == CLEW_RECORD_GAP)
        read_gap(abridger, body);
}

/* The tracer's time for buffers counts as the call's, as it does in the decoder. */
static inline void enter(ClewAbridger *abridger, int64_t before, ClewBytes *body) {
    ClewBases *bases = &abridger->bases;
    uint32_t site = clew_bytes_index(body, abridger->sites.count - 1);
    int64_t entry = bases->clock.time;
    if (body->damaged)
        return;
    if (__builtin_expect(abridger->overhead != 0, 0)) {
        entry -= clew_stream_clock_span(&bases->clock, abridger->overhead);
        entry = entry > before ? entry : before;
        abridger->overhead = 0;
    }
    ClewSurveyedThread *thread = &abridger->threads.at[bases->thread];
    uint32_t call = CLEW_ADD(abridger, calls, bases->n_calls++, entry, .site = site,
                             .context = thread->context, .thread = bases->thread,
                             .outer = thread->open, .first_operation = abridger->operations.count);
    thread->open = call;
    abridger->n_objects_at_entry = abridger->n_objects;
    if (__builtin_expect(abridger->keeps_next && abridger->keeps_next + 1 == call, 0))
        keep_fault(abridger, call);
    clew_survey_arguments(abridger, call, body);
}

static inline void leave(ClewAbridger *abridger, ClewRecord type, ClewBytes *body) {
    ClewSurveyedThread *thread = &abridger->threads.at[abridger->bases.thread];
    uint32_t index = thread->open;
    ClewSurveyedCall *call = &abridger->calls.at[index];
    body->damaged |= !index;
    if (body->damaged)
        return;
    int64_t duration = abridger->bases.clock.time - call->entry;
    call->time += duration;
    call->has_returned = true;
    thread->open = call->outer;
    if (call->outer)
        abridger->calls.at[call->outer].time -= duration;
    if (type == CLEW_RECORD_MISS) {
        uint64_t polls = clew_bytes_fixed(body);
        call->polls = polls ? polls : 1;
        clew_survey_refusal(abridger, index);
        return;
    }
    uint64_t outcome = clew_bytes_number(body);
    thread->last_left = index;
    call->has_failed = outcome != CLEW_OUTCOME_DONE;
    abridger->gap.lost_requests |= outcome >= CLEW_OUTCOME_FAILED && call->n_handles > 0;
    if (outcome < CLEW_OUTCOME_FAILED)
        clew_survey_results(abridger, index, body);
    else
        clew_survey_refusal(abridger, index);
}

bool clew_survey_records(ClewAbridger *abridger, ClewBytes records) {
    ClewStreamClock *clock = &abridger->bases.clock;
    while (records.next < records.end && !abridger->has_failed) {
        ClewBytes body = {0};
        ClewRecord type = clew_bytes_record(&records, &body);
        if (clew_record_has_ticks(type)) {
            int64_t before = clock->time;
            int64_t pause = clew_stream_clock_advance(clock, clew_bytes_number(&body)) - before;
            if (pause > abridger->gap.longest_pause && before && !abridger->is_in_abridgement)
                abridger->gap.longest_pause = pause;
            if (type == CLEW_RECORD_ENTER)
                enter(abridger, before, &body);
            else
                leave(abridger, type, &body);
        } else if (type != CLEW_RECORD_DATA) {
            read_rare_record(abridger, type, &body);
        }
        if (type == CLEW_RECORD_END || body.damaged)
            return false;
    }
    return true;
}
