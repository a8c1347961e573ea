/* Ties the calls of each request together, so that all of them are kept or none. */
#include "format/abridge/survey.h"

void clew_lengthen(ClewAbridger *abridger, ClewIndexList *list, uint32_t count) {
    while (list->count < count && !abridger->has_failed) {
        uint32_t index = CLEW_LIST_EXTEND(*list, &abridger->has_failed);
        list->at[index] = 0;
    }
}

static inline uint32_t read_handle(ClewAbridger *abridger, ClewBytes *body) {
    uint32_t handle = clew_bytes_index(body, abridger->newest.count + 1);
    if (__builtin_expect(handle == abridger->newest.count, 0))
        clew_lengthen(abridger, &abridger->newest, handle + 1);
    return abridger->has_failed ? 0 : handle;
}

/* A call that is still open keeps the list that it was given. */
static void detach_user(ClewAbridger *abridger, uint32_t number) {
    ClewSurveyedCall *user = &abridger->calls.at[abridger->array_users[number]];
    if (abridger->array_users[number] && !user->has_returned) {
        user->array = 0;
        user->first_handle = abridger->handles.count;
        for (uint32_t i = 1; i <= user->n_handles; i++)
            CLEW_ADD(abridger, handles, abridger->arrays[number].at[i]);
    }
    abridger->array_users[number] = 0;
}

uint32_t clew_survey_changes(ClewAbridger *abridger, uint32_t count, ClewBytes *body) {
    uint32_t number = clew_bytes_index(body, CLEW_N_REQUEST_ARRAYS);
    ClewIndexList *array = &abridger->arrays[number];
    detach_user(abridger, number);
    clew_lengthen(abridger, array, count + 1);
    for (uint32_t n = clew_bytes_count(body), index = 0;
         n > 0 && !body->damaged && !abridger->has_failed; n--) {
        index += clew_bytes_index(body, count - index);
        uint32_t handle = read_handle(abridger, body);
        array->at[body->damaged ? 0 : index + 1] = handle;
    }
    return number;
}

/* The place that holds the newest request with this handle that the call can have known. */
static inline uint32_t *find_link(const ClewAbridger *abridger, uint32_t handle, uint64_t n_known) {
    uint32_t *link = &abridger->newest.at[handle];
    while (*link && abridger->requests.at[*link].serial > n_known)
        link = &abridger->requests.at[*link].older;
    return link;
}

static inline uint32_t *link_at(const ClewAbridger *abridger, const ClewSurveyedCall *call,
                                uint32_t index) {
    uint32_t handle = call->array ? abridger->arrays[call->array - 1].at[index + 1]
                                  : abridger->handles.at[call->first_handle + index];
    uint64_t n_requests = abridger->bases.n_requests;
    uint64_t n_later = (uint32_t)n_requests - call->n_known;
    return find_link(abridger, handle, n_requests - (n_later < n_requests ? n_later : n_requests));
}

static inline void forget(ClewAbridger *abridger, uint32_t *link) {
    uint32_t slot = *link;
    *link = abridger->requests.at[slot].older;
    abridger->requests.at[slot] = (ClewSurveyedRequest){.older = abridger->free_request};
    abridger->free_request = slot;
}

static void start(ClewAbridger *abridger, uint32_t index, uint32_t slot) {
    ClewSurveyedRequest *request = &abridger->requests.at[slot];
    if (!slot || !request->pattern || request->starter)
        return;
    ClewSurveyedOperation copy = abridger->operations.at[request->pattern];
    ClewSurveyedCall *call = &abridger->calls.at[index];
    copy.turns.kind = request->pattern_kind;
    request->starter = index;
    request->first_operation = CLEW_ADD(abridger, operations, copy.turns, copy.bytes, index, true,
                                        false, copy.ignores_status, copy.is_event);
    request->n_operations = 1;
    call->n_operations += request->first_operation != 0;
    call->object = call->object ? call->object : copy.turns.object + 1;
    if (copy.turns.kind == CLEW_TURN_SEND && call->entry < abridger->gap.first_event)
        abridger->gap.first_event = call->entry;
    clew_tie(abridger, index, request->maker);
}

void clew_survey_handles(ClewAbridger *abridger, uint32_t index, ClewBytes *body) {
    ClewSurveyedCall *call = &abridger->calls.at[index];
    bool is_plain = abridger->wish->version == 1;
    call->n_known = (uint32_t)(abridger->bases.n_requests - clew_bytes_number(body));
    uint32_t count =
        is_plain ? clew_bytes_count(body) : clew_bytes_index(body, CLEW_LONGEST_LIST + 1);
    call->first_handle = abridger->handles.count;
    call->has_long_list = !is_plain && count > CLEW_LONGEST_PLAIN_LIST;
    if (call->has_long_list) {
        call->array = (uint8_t)(clew_survey_changes(abridger, count, body) + 1);
        abridger->array_users[call->array - 1] = index;
    }
    for (uint32_t i = 0; i < count && !call->has_long_list; i++)
        CLEW_ADD(abridger, handles, read_handle(abridger, body));
    call->n_handles = abridger->has_failed ? 0 : count;
    if (clew_surveyed_site(abridger, call->site)->role == CLEW_CALL_START)
        for (uint32_t i = 0; i < call->n_handles; i++)
            start(abridger, index, *link_at(abridger, call, i));
}

/* The probe has started the operation, and this call goes on with it. */
void clew_survey_matched(ClewAbridger *abridger, uint32_t index, ClewBytes *body) {
    uint32_t *link = find_link(abridger, read_handle(abridger, body), UINT64_MAX);
    if (!*link)
        return;
    const ClewSurveyedRequest *message = &abridger->requests.at[*link];
    abridger->calls.at[index].first_operation = message->first_operation;
    abridger->calls.at[index].n_operations = message->n_operations;
    clew_tie_both(abridger, message->maker, index);
    forget(abridger, link);
}

/* Those with a lane of their own pair by the order of all such preparations, so they stay. */
static void prepare(ClewAbridger *abridger, ClewSurveyedRequest *request, ClewCallForm form) {
    ClewSurveyedCall *call = &abridger->calls.at[request->maker];
    ClewSurveyedOperation *own = &abridger->operations.at[call->first_operation];
    request->is_persistent = true;
    request->starter = request->n_operations = 0;
    if (call->n_operations != 1)
        return;
    request->pattern = call->first_operation;
    request->pattern_kind = (uint8_t)own->turns.kind;
    own->is_open = false;
    if (own->turns.kind == CLEW_TURN_COLLECTIVE || form == CLEW_FORM_PARTITIONED) {
        own->turns.preparation = ++abridger->n_preparations;
        call->is_kept = true;
    }
    if (own->turns.kind != CLEW_TURN_COLLECTIVE)
        own->turns.kind = CLEW_NO_TURN;
}

void clew_survey_new_request(ClewAbridger *abridger, uint32_t index, ClewBytes *body) {
    ClewSurveyedCall *call = &abridger->calls.at[index];
    const ClewSurveyedSite *site = clew_surveyed_site(abridger, call->site);
    uint32_t handle = read_handle(abridger, body);
    ClewSurveyedRequest request = {
        ++abridger->bases.n_requests, abridger->newest.at[handle], index, index,
        call->first_operation,        call->n_operations};
    call->hands_out = true;
    if (site->form >= CLEW_FORM_PERSISTENT)
        prepare(abridger, &request, site->form);
    if (!handle)
        return;
    uint32_t slot = abridger->free_request;
    abridger->free_request = abridger->requests.at[slot].older * (slot != 0);
    slot = slot ? slot : CLEW_ADD(abridger, requests, 0);
    abridger->requests.at[slot] = request;
    abridger->newest.at[handle] = slot;
}

static inline void complete(ClewAbridger *abridger, uint32_t index, uint32_t *link, bool frees,
                            const ClewSurveyedStatus *status) {
    ClewSurveyedRequest *request = &abridger->requests.at[*link];
    if (!*link)
        return;
    bool was_open = clew_survey_completion(abridger, request->first_operation,
                                           request->n_operations, index, status);
    if (request->starter && (was_open || frees))
        clew_tie_both(abridger, request->starter, index);
    else
        clew_tie(abridger, index, request->maker);
    if (frees && request->is_persistent)
        request->starter = request->n_operations = 0;
    else if (frees)
        forget(abridger, link);
}

static void cancel(ClewAbridger *abridger, uint32_t index, uint32_t slot) {
    const ClewSurveyedRequest *request = &abridger->requests.at[slot];
    if (!slot || !request->starter)
        return;
    clew_tie_both(abridger, request->starter, index);
    for (uint32_t i = 0; i < request->n_operations; i++)
        abridger->operations.at[request->first_operation + i].is_cancelling = true;
}

/* A status follows only if the request happened to be complete. */
static void release(ClewAbridger *abridger, uint32_t index, uint32_t *link, ClewBytes *body) {
    bool has_status = body->next < body->end && clew_bytes_number(body) == 0;
    ClewSurveyedStatus status = has_status ? clew_survey_status(body) : (ClewSurveyedStatus){0};
    if (!*link)
        return;
    ClewSurveyedRequest *request = &abridger->requests.at[*link];
    clew_tie_both(abridger, request->maker, index);
    request->is_persistent = false;
    complete(abridger, index, link, true, has_status ? &status : NULL);
}

void clew_survey_request_results(ClewAbridger *abridger, uint32_t index, ClewBytes *body) {
    const ClewSurveyedCall *call = &abridger->calls.at[index];
    ClewCallRole role = clew_surveyed_site(abridger, call->site)->role;
    if (role == CLEW_CALL_CANCEL && call->n_handles)
        cancel(abridger, index, *link_at(abridger, call, 0));
    if (role == CLEW_CALL_RELEASE && call->n_handles)
        release(abridger, index, link_at(abridger, call, 0), body);
    while (role <= CLEW_CALL_INSPECTION && body->next < body->end) {
        uint32_t which = clew_bytes_index(body, call->n_handles);
        ClewSurveyedStatus status = clew_survey_status(body);
        if (body->damaged || abridger->has_failed)
            return;
        complete(abridger, index, link_at(abridger, call, which), role == CLEW_CALL_COMPLETION,
                 &status);
    }
}
