/* The turns that a call takes, the bytes that it moves, and the epochs that it opens and closes. */
#include "format/abridge/survey.h"

enum { MOST_RANKS = 1 << 20 };

static inline int32_t narrow(int64_t number) {
    return number < INT32_MIN ? INT32_MIN : number > INT32_MAX ? INT32_MAX : (int32_t)number;
}

/* Negative for a null datatype. */
static inline int64_t read_bytes(const ClewAbridger *abridger, ClewBytes *body) {
    int64_t count = (int64_t)clew_bytes_number(body);
    uint32_t datatype = clew_bytes_index(body, abridger->datatype_sizes.count - 1);
    int64_t size = body->damaged ? -1 : abridger->datatype_sizes.at[datatype + 1];
    return size < 0 || count < 0 ? -1 : (int64_t)((uint64_t)count * (uint64_t)size & INT64_MAX);
}

static inline uint64_t known(int64_t bytes) {
    return bytes > 0 ? (uint64_t)bytes : 0;
}

static inline ClewSurveyedOperation *add_operation(ClewAbridger *abridger, uint32_t index,
                                                   uint32_t object, unsigned kind) {
    ClewSurveyedCall *call = &abridger->calls.at[index];
    uint32_t operation =
        CLEW_ADD(abridger, operations, {call->site, object, .kind = (uint8_t)kind, .count = 1},
                 .call = index, .is_open = true);
    call->n_operations += operation != 0;
    return &abridger->operations.at[operation];
}

static inline uint32_t read_object(ClewAbridger *abridger, uint32_t call, ClewBytes *body) {
    uint32_t object = clew_bytes_index(body, abridger->n_objects);
    abridger->calls.at[call].object = object + 1;
    return object;
}

static inline void note_event(ClewAbridger *abridger, uint32_t call) {
    if (abridger->calls.at[call].entry < abridger->gap.first_event)
        abridger->gap.first_event = abridger->calls.at[call].entry;
}

static inline void read_message(ClewAbridger *abridger, uint32_t call, ClewTurnKind kind,
                                ClewBytes *body) {
    const ClewSurveyedSite *site = clew_surveyed_site(abridger, abridger->calls.at[call].site);
    uint32_t object = read_object(abridger, call, body);
    int32_t peer = narrow(clew_bytes_signed(body));
    int32_t tag = narrow(clew_bytes_signed(body));
    uint64_t bytes = known(read_bytes(abridger, body));
    bool sends = kind == CLEW_TURN_SEND;
    bool is_idle = peer < (sends ? 0 : CLEW_STREAM_ANY) || (sends && tag < 0);
    ClewSurveyedOperation *message =
        add_operation(abridger, call, object, is_idle ? CLEW_NO_TURN : kind);
    message->turns.peer = peer;
    message->turns.tag = tag;
    message->bytes = !is_idle && (sends || site->form == CLEW_FORM_PARTITIONED) ? bytes : 0;
    message->is_event = !is_idle && !sends;
    message->ignores_status =
        sends || is_idle || site->form == CLEW_FORM_PARTITIONED ||
        (site->role == CLEW_CALL_EXCHANGE && site->form != CLEW_FORM_BLOCKING);
    if (sends && !is_idle && site->form < CLEW_FORM_PERSISTENT)
        note_event(abridger, call);
}

static void read_collective(ClewAbridger *abridger, uint32_t call, ClewBytes *body) {
    uint32_t object = read_object(abridger, call, body);
    bool is_idle = clew_bytes_signed(body) == CLEW_STREAM_NO_PROCESS;
    clew_bytes_number(body);
    int64_t sent = read_bytes(abridger, body);
    int64_t received = read_bytes(abridger, body);
    ClewSurveyedOperation *member = add_operation(abridger, call, object, CLEW_TURN_COLLECTIVE);
    member->bytes = known(sent >= 0 ? sent : received);
    member->is_event = !is_idle;
    member->ignores_status = true;
}

static void add_step(ClewAbridger *abridger, uint32_t call, uint32_t window, int64_t rank) {
    if (rank >= 0)
        add_operation(abridger, call, window, CLEW_TURN_STEP)->turns.peer = narrow(rank);
}

static void read_group(ClewAbridger *abridger, uint32_t call, uint32_t window, ClewBytes *body) {
    for (uint32_t total = 0, count;
         body->next < body->end && (count = clew_bytes_index(body, MOST_RANKS - total + 1));
         total += count) {
        uint64_t rank = (uint64_t)clew_bytes_signed(body);
        uint64_t step = (uint64_t)clew_bytes_signed(body);
        for (uint32_t i = 0; i < count; i++, rank += step)
            add_step(abridger, call, window, (int64_t)rank);
    }
}

/* The call that ends an epoch is with the same ranks as the one that began it. */
static void copy_group(ClewAbridger *abridger, uint32_t call, uint32_t window, uint32_t opening) {
    ClewSurveyedCall begun = abridger->calls.at[opening];
    for (uint32_t i = 0; opening && i < begun.n_operations; i++)
        add_step(abridger, call, window,
                 abridger->operations.at[begun.first_operation + i].turns.peer);
}

static void read_step(ClewAbridger *abridger, uint32_t call, uint32_t window, ClewEpochStep step,
                      ClewBytes *body) {
    abridger->calls.at[call].target = (uint32_t)clew_bytes_signed(body);
    if (step == CLEW_EPOCH_POST || step == CLEW_EPOCH_START)
        read_group(abridger, call, window, body);
    else if (step == CLEW_EPOCH_COMPLETE || step == CLEW_EPOCH_WAIT)
        copy_group(abridger, call, window,
                   *clew_hold(abridger,
                              step == CLEW_EPOCH_WAIT ? CLEW_HOLD_EXPOSURE : CLEW_HOLD_ACCESS,
                              window + 1, 0));
}

static void read_call_on_object(ClewAbridger *abridger, uint32_t call, const ClewSurveyedSite *site,
                                ClewBytes *body) {
    uint32_t object = read_object(abridger, call, body);
    bool is_idle = site->role == CLEW_CALL_REMOTE_ACCESS && clew_bytes_signed(body) < 0;
    if (site->role >= CLEW_CALL_REMOTE_ACCESS) {
        clew_bytes_signed(body);
        uint64_t bytes = known(read_bytes(abridger, body));
        abridger->calls.at[call].bytes = is_idle ? 0 : bytes;
    } else if (site->role == CLEW_CALL_ON_OBJECT && site->function->epoch > CLEW_EPOCH_FENCE) {
        read_step(abridger, call, object, site->function->epoch, body);
    }
    if (!is_idle && (site->role >= CLEW_CALL_REMOTE_ACCESS || site->function->op))
        note_event(abridger, call);
    if (site->function->scope == CLEW_OVER_OBJECT)
        add_operation(abridger, call, object, CLEW_TURN_COLLECTIVE)->ignores_status = true;
}

void clew_survey_arguments(ClewAbridger *abridger, uint32_t call, ClewBytes *body) {
    const ClewSurveyedSite *site = clew_surveyed_site(abridger, abridger->calls.at[call].site);
    switch (site->role) {
    case CLEW_CALL_SEND:
        read_message(abridger, call, CLEW_TURN_SEND, body);
        break;
    case CLEW_CALL_EXCHANGE:
        read_message(abridger, call, CLEW_TURN_SEND, body);
        __attribute__((fallthrough));
    case CLEW_CALL_RECEIVE:
    case CLEW_CALL_MATCHING_PROBE:
        read_message(abridger, call, CLEW_TURN_RECEIVE, body);
        break;
    case CLEW_CALL_PROBE:
        read_object(abridger, call, body);
        break;
    case CLEW_CALL_MATCHED_RECEIVE:
        clew_survey_matched(abridger, call, body);
        break;
    case CLEW_CALL_START ... CLEW_CALL_RELEASE:
        clew_survey_handles(abridger, call, body);
        break;
    case CLEW_CALL_MULTICAST:
    case CLEW_CALL_COLLECTIVE:
        read_collective(abridger, call, body);
        break;
    case CLEW_CALL_CREATION:
    case CLEW_CALL_ON_OBJECT ... CLEW_CALL_FILE_ACCESS:
        read_call_on_object(abridger, call, site, body);
        break;
    case CLEW_CALL_PHASE:
    case CLEW_CALL_EVENT:
        note_event(abridger, call);
        break;
    default:
        break;
    }
}

static inline void apply_status(ClewSurveyedOperation *operation,
                                const ClewSurveyedStatus *status) {
    if (status->source == CLEW_STREAM_CANCELLED && operation->is_cancelling) {
        operation->turns.kind = CLEW_NO_TURN;
        operation->bytes = 0;
    } else if (status->source != CLEW_STREAM_CANCELLED && !operation->ignores_status) {
        operation->bytes = status->bytes;
        operation->turns.tag =
            operation->turns.tag < 0 ? narrow(status->tag) : operation->turns.tag;
        if (operation->turns.peer == CLEW_STREAM_ANY)
            operation->turns.peer = narrow(status->source);
    }
    operation->is_cancelling = false;
}

/* The decoder casts doubt on all later receives that fit the pattern, so one is enough. */
static void keep_doubt(ClewAbridger *abridger, ClewSurveyedOperation *receive) {
    ClewTurns *turns = &receive->turns;
    uint32_t *first = clew_hold(abridger, CLEW_HOLD_DOUBT, turns->object,
                                (uint64_t)(uint32_t)turns->peer << 32 | (uint32_t)turns->tag);
    *first = *first ? *first : receive->call;
    turns->kind = CLEW_NO_TURN;
}

bool clew_survey_completion(ClewAbridger *abridger, uint32_t first, uint32_t count, uint32_t call,
                            const ClewSurveyedStatus *status) {
    bool was_open = false;
    for (uint32_t i = first; i < first + count; i++) {
        ClewSurveyedOperation *operation = &abridger->operations.at[i];
        if (!operation->is_open)
            continue;
        was_open = true;
        operation->is_open = false;
        if (status)
            apply_status(operation, status);
        if (operation->turns.kind == CLEW_TURN_RECEIVE &&
            (operation->turns.peer < 0 || operation->turns.tag < 0 || operation->is_cancelling))
            keep_doubt(abridger, operation);
        if (operation->is_event)
            note_event(abridger, call);
        if (!abridger->calls.at[call].object)
            abridger->calls.at[call].object = operation->turns.object + 1;
    }
    return was_open;
}

void clew_survey_refusal(ClewAbridger *abridger, uint32_t index) {
    ClewSurveyedCall *call = &abridger->calls.at[index];
    call->bytes = 0;
    for (uint32_t i = call->first_operation; i < call->first_operation + call->n_operations; i++) {
        ClewSurveyedOperation *operation = &abridger->operations.at[i];
        if (operation->call == index)
            *operation = (ClewSurveyedOperation){{.kind = CLEW_NO_TURN}, .call = index};
    }
}

static void release(ClewAbridger *abridger, uint32_t *hold, uint32_t call) {
    uint32_t opening = *hold;
    *hold = 0;
    if (opening)
        clew_tie_both(abridger, opening, call);
}

static void follow_epoch(ClewAbridger *abridger, uint32_t call, ClewEpochStep step) {
    static const ClewHeldThing things[] = {
        [CLEW_EPOCH_FENCE] = CLEW_HOLD_FENCE,   [CLEW_EPOCH_POST] = CLEW_HOLD_EXPOSURE,
        [CLEW_EPOCH_START] = CLEW_HOLD_ACCESS,  [CLEW_EPOCH_COMPLETE] = CLEW_HOLD_ACCESS,
        [CLEW_EPOCH_WAIT] = CLEW_HOLD_EXPOSURE, [CLEW_EPOCH_LOCK] = CLEW_HOLD_LOCK,
        [CLEW_EPOCH_UNLOCK] = CLEW_HOLD_LOCK};
    const ClewSurveyedCall *own = &abridger->calls.at[call];
    uint32_t *hold =
        clew_hold(abridger, things[step], own->object, step >= CLEW_EPOCH_LOCK ? own->target : 0);
    if (step == CLEW_EPOCH_COMPLETE || step == CLEW_EPOCH_WAIT || step == CLEW_EPOCH_UNLOCK)
        release(abridger, hold, call);
    else
        *hold = call;
}

/* Version 1 does not say what was made, but the newest is the one if the call has defined it. */
static void read_made(ClewAbridger *abridger, uint32_t call, ClewBytes *body) {
    uint32_t n = abridger->n_objects;
    uint32_t made = abridger->wish->version > 1 ? clew_bytes_index(body, n + 1)
                    : n > abridger->n_objects_at_entry && abridger->threads.count == 2 ? n
                                                                                       : 0;
    uint32_t site = abridger->calls.at[call].site;
    if (made)
        CLEW_ADD(abridger, operations, {site, made - 1, .kind = CLEW_TURN_COLLECTIVE, .count = 1},
                 .call = call);
}

static void follow_effects(ClewAbridger *abridger, uint32_t index, const ClewSurveyedSite *site,
                           ClewBytes *body) {
    const ClewFunction *function = site->function;
    ClewSurveyedCall *call = &abridger->calls.at[index];
    if (function->epoch && function->epoch <= CLEW_EPOCH_UNLOCK)
        follow_epoch(abridger, index, function->epoch);
    if (function->effect == CLEW_EFFECT_FREES && function->object) {
        *clew_hold(abridger, CLEW_HOLD_FENCE, call->object, 0) = 0;
        *clew_hold(abridger, CLEW_HOLD_ATOMICITY, call->object, 0) = 0;
        release(abridger, clew_hold(abridger, CLEW_HOLD_OBJECT, call->object, 0), index);
    }
    if (function == &clew_functions[CLEW_MPI_Buffer_detach])
        *clew_hold(abridger, CLEW_HOLD_DETACHING, 0, 0) = index;
    if (site->role == CLEW_CALL_CREATION && function->scope > CLEW_OVER_OBJECT)
        read_made(abridger, index, body);
    if (site->role == CLEW_CALL_FILE_ACCESS && site->form == CLEW_FORM_BLOCKING &&
        function->reads && body->next < body->end) {
        uint64_t got = clew_survey_status(body).bytes;
        call->bytes = got < call->bytes ? got : call->bytes;
    }
    call->is_kept |= function->effect >= CLEW_EFFECT_STARTS_WORLD ||
                     site->role == CLEW_CALL_FINALIZE || site->role == CLEW_CALL_ABORT;
}

void clew_survey_results(ClewAbridger *abridger, uint32_t index, ClewBytes *body) {
    const ClewSurveyedCall *call = &abridger->calls.at[index];
    const ClewSurveyedSite *site = clew_surveyed_site(abridger, call->site);
    ClewCallRole role = site->role;
    if (role == CLEW_CALL_MATCHING_PROBE) {
        ClewSurveyedStatus status = clew_survey_status(body);
        apply_status(&abridger->operations.at[call->first_operation * call->n_operations], &status);
        clew_survey_new_request(abridger, index, body);
    } else if (site->form != CLEW_FORM_BLOCKING) {
        clew_survey_new_request(abridger, index, body);
    } else if (role > CLEW_CALL_START && role <= CLEW_CALL_RELEASE) {
        clew_survey_request_results(abridger, index, body);
    } else if (role >= CLEW_CALL_RECEIVE && role <= CLEW_CALL_MATCHED_RECEIVE) {
        ClewSurveyedStatus status = clew_survey_status(body);
        clew_survey_completion(abridger, call->first_operation, call->n_operations, index, &status);
    } else if (role != CLEW_CALL_START) {
        clew_survey_completion(abridger, call->first_operation, call->n_operations, index, NULL);
    }
    if (role == CLEW_CALL_TIMED || role >= CLEW_CALL_COLLECTIVE)
        follow_effects(abridger, index, site, body);
}
