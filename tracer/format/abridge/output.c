/* The second reading of the records. It copies those that are kept, each after whatever brings a
 * reader's bases to where they were in the run. */
#include "format/abridge/survey.h"

typedef struct {
    ClewAbridger *abridger;
    ClewByteArray *out; /* NULL within the context */
    ClewBases written;
    uint32_t call; /* the latest */
    uint32_t visit;
    uint32_t n_counted; /* operations */
} Copying;

static void write_skip(Copying *copying) {
    const ClewBases *bases = &copying->abridger->bases;
    ClewBases *written = &copying->written;
    CLEW_ADD_RECORD(copying->out, CLEW_RECORD_SKIP, CLEW_NO_BYTES,
                    bases->n_calls - written->n_calls, bases->n_requests - written->n_requests,
                    copying->abridger->newest.count - 1);
    written->n_calls = bases->n_calls;
    written->n_requests = bases->n_requests;
}

static void write_thread(Copying *copying, uint32_t index, bool with_id) {
    ClewSurveyedThread *thread = &copying->abridger->threads.at[index];
    if (with_id)
        CLEW_ADD_RECORD(copying->out, CLEW_RECORD_THREAD, CLEW_NO_BYTES, thread->number,
                        thread->kernel_id);
    else if (copying->written.thread != index)
        CLEW_ADD_RECORD(copying->out, CLEW_RECORD_THREAD, CLEW_NO_BYTES, thread->number);
    if (thread->written_context != thread->context)
        CLEW_ADD_RECORD(copying->out, CLEW_RECORD_WITHIN, CLEW_NO_BYTES, thread->context);
    thread->written_context = thread->context;
    copying->written.thread = index;
}

static void catch_up(Copying *copying) {
    const ClewBases *bases = &copying->abridger->bases;
    if (bases->n_calls != copying->written.n_calls ||
        bases->n_requests != copying->written.n_requests)
        write_skip(copying);
    write_thread(copying, bases->thread, false);
}

static void copy(Copying *copying, ClewRecord type, ClewBytes body) {
    catch_up(copying);
    clew_byte_array_add_record(copying->out, type, NULL, 0, body);
}

static void copy_timed(Copying *copying, ClewRecord type, int64_t time, ClewBytes rest) {
    catch_up(copying);
    CLEW_ADD_RECORD(copying->out, CLEW_RECORD_CLOCK, CLEW_NO_BYTES, (uint64_t)time, 0);
    CLEW_ADD_RECORD(copying->out, type, rest, 0);
}

static void write_array(const Copying *copying, uint32_t number) {
    ClewAbridger *abridger = copying->abridger;
    const ClewIndexList *array = &abridger->arrays[number];
    ClewIndexList *written = &abridger->written_arrays[number];
    uint64_t n_changes = 0;
    abridger->changes.size = 0;
    clew_lengthen(abridger, written, array->count);
    for (uint32_t i = 1, before = 1; i < array->count && !abridger->has_failed; i++) {
        if (written->at[i] == array->at[i])
            continue;
        clew_byte_array_add_number(&abridger->changes, i - before);
        clew_byte_array_add_number(&abridger->changes, written->at[i] = array->at[i]);
        before = i;
        n_changes++;
    }
    if (n_changes > 0 && copying->out)
        CLEW_ADD_RECORD(copying->out, CLEW_RECORD_ARRAY, clew_byte_array_bytes(&abridger->changes),
                        array->count - 1, number, n_changes);
}

static inline void count_turns_before(Copying *copying, uint32_t end) {
    ClewAbridger *abridger = copying->abridger;
    for (; copying->n_counted < end; copying->n_counted++) {
        const ClewSurveyedOperation *operation = &abridger->operations.at[copying->n_counted];
        if (operation->turns.kind != CLEW_NO_TURN && !abridger->calls.at[operation->call].is_kept)
            clew_count_turns(abridger, &operation->turns);
    }
}

static void write_turns_before(Copying *copying, uint32_t index) {
    ClewAbridger *abridger = copying->abridger;
    const ClewSurveyedCall *call = &abridger->calls.at[index];
    if (call->n_operations > 0)
        count_turns_before(copying, call->first_operation);
    for (uint32_t i = call->first_operation; i < call->first_operation + call->n_operations; i++)
        if (abridger->operations.at[i].call == index)
            clew_write_turns(abridger, &abridger->operations.at[i].turns, copying->out);
}

/* Returns the array's number. */
static uint32_t follow_long_list(ClewAbridger *abridger, ClewBytes arguments) {
    clew_bytes_number(&arguments); /* the site */
    clew_bytes_number(&arguments); /* the age */
    return clew_survey_changes(abridger, (uint32_t)clew_bytes_number(&arguments), &arguments);
}

static inline void enter(Copying *copying, ClewBytes rest) {
    ClewAbridger *abridger = copying->abridger;
    const ClewSurveyedCall *call = &abridger->calls.at[++copying->call];
    uint32_t array = call->has_long_list ? follow_long_list(abridger, rest) : 0;
    abridger->threads.at[call->thread].open = copying->call;
    if (call->is_kept && copying->out) {
        catch_up(copying);
        write_turns_before(copying, copying->call);
        if (call->has_long_list)
            write_array(copying, array);
        copy_timed(copying, CLEW_RECORD_ENTER, call->entry, rest);
        copying->written.n_calls++;
    }
    abridger->bases.n_calls++;
}

static inline void leave(Copying *copying, ClewRecord type, ClewBytes rest) {
    ClewAbridger *abridger = copying->abridger;
    ClewSurveyedThread *thread = &abridger->threads.at[abridger->bases.thread];
    const ClewSurveyedCall *call = &abridger->calls.at[thread->open];
    thread->open = call->outer;
    if (call->is_kept && copying->out) {
        copy_timed(copying, type, abridger->bases.clock.time, rest);
        copying->written.n_requests += call->hands_out;
    }
    abridger->bases.n_requests += call->hands_out;
}

static inline bool is_kept(const Copying *copying, uint64_t distance) {
    const ClewAbridger *abridger = copying->abridger;
    return copying->out &&
           abridger->calls.at[clew_surveyed_call_before(abridger, copying->call, distance)].is_kept;
}

static void write_data(Copying *copying, uint64_t distance, uint64_t index, uint64_t flags,
                       ClewBytes rest) {
    uint64_t address = copying->abridger->bases.address;
    catch_up(copying);
    CLEW_ADD_RECORD(copying->out, CLEW_RECORD_DATA, rest, distance, index, flags,
                    clew_zigzag((int64_t)(address - copying->written.address)));
    copying->written.address = address;
}

static inline void follow_data(Copying *copying, ClewBytes body) {
    uint64_t distance = clew_bytes_number(&body);
    uint64_t index = clew_bytes_number(&body);
    uint64_t flags = clew_bytes_number(&body);
    copying->abridger->bases.address += (uint64_t)clew_bytes_signed(&body);
    if (is_kept(copying, distance))
        write_data(copying, distance, index, flags, body);
}

static uint64_t take_moment(Copying *copying) {
    uint64_t since = copying->abridger->bases.moment - copying->written.moment;
    copying->written.moment += since;
    return clew_zigzag((int64_t)since);
}

/* The first thing in its body is a kind or a place, and the second a call. */
static bool is_about_kept_call(const Copying *copying, ClewRecord type, ClewBytes body) {
    uint64_t kind = type == CLEW_RECORD_VARIABLE ? clew_bytes_length(clew_bytes_part(&body))
                                                 : clew_bytes_number(&body);
    bool is_fault = type != CLEW_RECORD_ANNOTATION || kind == CLEW_ANNOTATION_VIOLATION ||
                    kind == CLEW_ANNOTATION_LEAK;
    return (!is_fault || copying->abridger->wish->keeps_faults) &&
           is_kept(copying, clew_bytes_number(&body));
}

static bool is_lasting(ClewRecord type) {
    return (type >= CLEW_RECORD_MODULE && type <= CLEW_RECORD_COMM) ||
           (type >= CLEW_RECORD_MEASUREMENT && type <= CLEW_RECORD_TALLIES) ||
           (type >= CLEW_RECORD_CALLBACKS_DONE && type <= CLEW_RECORD_SCRIPT_CALLER) ||
           type == CLEW_RECORD_FAULT || type == CLEW_RECORD_TYPE_MAP ||
           type == CLEW_RECORD_EXCEPTION;
}

static void follow_rare_record(Copying *copying, ClewRecord type, ClewBytes body) {
    ClewAbridger *abridger = copying->abridger;
    ClewBytes rest = body;
    clew_follow_bases(abridger, type, &rest);
    if (type == CLEW_RECORD_GAP && clew_bytes_time(&rest) >= 0)
        abridger->bases.clock.time = clew_bytes_time(&rest);
    bool is_visit = type == CLEW_RECORD_ROUTINE_ENTRY || type == CLEW_RECORD_ROUTINE_EXIT;
    copying->visit += is_visit;
    if (!copying->out)
        return;
    if (is_visit && abridger->visits.at[copying->visit].is_kept)
        CLEW_ADD_RECORD(copying->out, type, rest, take_moment(copying));
    else if (is_lasting(type) || ((type == CLEW_RECORD_MISUSE || type == CLEW_RECORD_VARIABLE ||
                                   type == CLEW_RECORD_ANNOTATION) &&
                                  is_about_kept_call(copying, type, body)))
        copy(copying, type, body);
}

/* The survey has found them sound. */
static void follow_records(Copying *copying, ClewBytes records) {
    while (records.next < records.end) {
        ClewBytes body = {0};
        ClewRecord type = clew_bytes_record(&records, &body);
        if (clew_record_has_ticks(type))
            clew_stream_clock_advance(&copying->abridger->bases.clock, clew_bytes_number(&body));
        if (type == CLEW_RECORD_ENTER)
            enter(copying, body);
        else if (clew_record_has_ticks(type))
            leave(copying, type, body);
        else if (type == CLEW_RECORD_DATA)
            follow_data(copying, body);
        else
            follow_rare_record(copying, type, body);
    }
}

static void rewind_bases(ClewAbridger *abridger) {
    abridger->bases = (ClewBases){.thread = 1};
    for (uint32_t i = 1; i < abridger->threads.count; i++)
        abridger->threads.at[i].open = abridger->threads.at[i].context = 0;
    for (int i = 0; i < CLEW_N_REQUEST_ARRAYS; i++) {
        abridger->arrays[i].count = 1;
        abridger->array_users[i] = 0;
    }
}

static void follow_context(Copying *copying) {
    ClewAbridger *abridger = copying->abridger;
    follow_records(copying, abridger->wish->context);
    copying->written = abridger->bases;
    for (uint32_t i = 1; i < abridger->threads.count; i++)
        abridger->threads.at[i].written_context = abridger->threads.at[i].context;
    for (uint32_t i = 0; i < CLEW_N_REQUEST_ARRAYS; i++)
        write_array(copying, i);
}

/* A data record for no operation sets only the address. */
static void restore_bases(Copying *copying) {
    const ClewAbridger *abridger = copying->abridger;
    const ClewBases *bases = &abridger->bases;
    for (uint32_t i = 1; i < abridger->threads.count; i++) {
        const ClewSurveyedThread *thread = &abridger->threads.at[i];
        if (thread->is_kept || thread->context != thread->written_context)
            write_thread(copying, i, thread->kernel_id != 0);
    }
    catch_up(copying);
    for (uint32_t i = 0; i < CLEW_N_REQUEST_ARRAYS; i++)
        write_array(copying, i);
    if (bases->address != copying->written.address)
        write_data(copying, 0, UINT32_MAX, 0, CLEW_NO_BYTES);
    CLEW_ADD_RECORD(copying->out, CLEW_RECORD_CLOCK, CLEW_NO_BYTES, (uint64_t)bases->clock.sampled,
                    bases->clock.stored_rate, bases->clock.ticks);
}

void clew_write_abridgement(ClewAbridger *abridger, ClewByteArray *out) {
    const ClewGapFacts *gap = &abridger->gap;
    Copying copying = {abridger, .n_counted = abridger->n_context_operations};
    rewind_bases(abridger);
    follow_context(&copying);
    copying.out = out;
    write_skip(&copying);
    follow_records(&copying, abridger->wish->records[0]);
    follow_records(&copying, abridger->wish->records[1]);
    count_turns_before(&copying, abridger->operations.count);
    clew_write_turns(abridger, NULL, out);
    for (uint32_t i = 1; i < abridger->totals.count; i++) {
        const ClewSiteTotals *sum = &abridger->totals.at[i];
        CLEW_ADD_RECORD(out, CLEW_RECORD_TOTALS, CLEW_NO_BYTES, sum->site, sum->context,
                        sum->object, sum->calls, sum->time, sum->bytes);
    }
    restore_bases(&copying);
    CLEW_ADD_RECORD(out, CLEW_RECORD_GAP, CLEW_NO_BYTES, take_moment(&copying), (uint64_t)gap->from,
                    (uint64_t)abridger->bases.clock.time, (uint64_t)gap->first_event, gap->n_calls,
                    gap->n_errors, (uint64_t)gap->longest_pause, gap->busy, gap->lost_requests);
}
