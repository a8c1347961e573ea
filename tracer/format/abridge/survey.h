/* What the abridger knows of the records. It reads them once to fill these tables, chooses the
 * calls to keep, and reads them again to copy those. An index of 0 means none. */
#pragma once

#include "format/abridge/abridger.h"
#include "format/abridge/tables.h"
#include "format/functions.h"

typedef struct {
    const ClewFunction *function;
    ClewCallRole role;
    ClewCallForm form;
} ClewSurveyedSite;

typedef struct {
    uint64_t number; /* among all that the rank has made */
    int64_t entry;
    int64_t time;   /* its duration, less that of the calls within it */
    uint64_t polls; /* of a miss, or 0 */
    uint64_t bytes;
    uint32_t site;
    uint32_t context;
    uint32_t thread;
    uint32_t outer;
    uint32_t object; /* its number + 1 */
    uint32_t first_operation;
    uint32_t n_operations;
    uint32_t first_handle; /* unless they are in an `array` */
    uint32_t n_handles;
    union {
        uint32_t n_known; /* of a call with requests: the low half of how many there were */
        uint32_t target;  /* of a step of an epoch */
    };
    uint8_t array; /* its number + 1 */
    bool has_long_list;
    bool has_returned;
    bool has_failed;
    bool hands_out; /* a request or a message */
    bool is_open_send;
    bool is_kept;
} ClewSurveyedCall;

/* As a record of turns has them. */
typedef struct {
    uint32_t site;
    uint32_t object;
    int32_t peer;
    int32_t tag;
    uint32_t preparation; /* which of those with a lane of their own, from 1; or 0 */
    uint16_t stride;      /* if not 0, it is for every so many tags from `tag` on */
    uint8_t kind;         /* a ClewTurnKind, or CLEW_NO_TURN */
    int64_t count;
} ClewTurns;

enum { CLEW_NO_TURN = CLEW_N_TURN_KINDS };

typedef struct {
    ClewTurns turns;
    uint64_t bytes;
    uint32_t call; /* none for the turns of an earlier abridgement */
    bool is_open;
    bool is_cancelling;
    bool ignores_status;
    bool is_event;
} ClewSurveyedOperation;

typedef struct {
    uint64_t serial;
    uint32_t older; /* with the same handle */
    uint32_t maker; /* these two are calls; the second has started the active operations */
    uint32_t starter;
    uint32_t first_operation;
    uint32_t n_operations;
    uint32_t pattern; /* the operation that each start of a persistent one copies */
    uint8_t pattern_kind;
    bool is_persistent;
} ClewSurveyedRequest;

/* If the first call is kept, the second has to be. */
typedef struct {
    uint32_t call;
    uint32_t needs;
} ClewTie;

typedef struct {
    uint32_t number;
    uint32_t kernel_id;
    uint32_t context;
    uint32_t written_context;
    uint32_t open; /* these two are calls */
    uint32_t last_left;
    uint32_t n_kept_polls;
    bool is_in_context;
    bool is_kept;
} ClewSurveyedThread;

/* An entry or exit of a routine. */
typedef struct {
    uint32_t outer; /* the open entry of the same context before it */
    bool is_kept;
} ClewSurveyedVisit;

typedef struct {
    uint32_t site;
    uint32_t context;
    uint32_t object;
    uint64_t calls;
    uint64_t time;
    uint64_t bytes;
} ClewSiteTotals;

typedef CLEW_LIST(uint32_t) ClewIndexList;

/* What later records count from. */
typedef struct {
    ClewStreamClock clock;
    uint64_t n_calls;
    uint64_t n_requests;
    uint64_t moment;
    uint64_t address;
    uint32_t thread;
} ClewBases;

/* The fields of a gap's record. */
typedef struct {
    int64_t from;
    int64_t to;
    int64_t first_event; /* CLEW_LATEST_TIME if there was none */
    uint64_t n_calls;
    uint64_t n_errors;
    int64_t longest_pause;
    uint64_t busy;
    bool lost_requests;
} ClewGapFacts;

struct ClewAbridger {
    const ClewAbridging *wish;
    bool has_failed;
    ClewBases bases;
    uint64_t overhead; /* in ticks, before the next entry */
    bool is_in_context;
    bool is_in_abridgement;
    uint32_t n_objects;
    uint32_t n_objects_at_entry;
    uint32_t n_preparations;
    uint32_t n_faults;
    uint32_t n_context_calls; /* these three count the element 0 */
    uint32_t n_context_operations;
    uint32_t n_context_visits;
    uint32_t keeps_next; /* the call before one that a violation is about */
    ClewGapFacts gap;
    CLEW_LIST(ClewSurveyedSite) sites; /* by their numbers + 1, like the next */
    CLEW_LIST(int64_t) datatype_sizes; /* negative for a null one */
    CLEW_LIST(ClewSurveyedCall) calls;
    CLEW_LIST(ClewSurveyedOperation) operations;
    CLEW_LIST(ClewSurveyedRequest) requests;
    CLEW_LIST(ClewTie) ties;
    CLEW_LIST(ClewSurveyedThread) threads;
    CLEW_LIST(ClewSurveyedVisit) visits;
    CLEW_LIST(ClewSiteTotals) totals;
    CLEW_LIST(ClewTurns) turns; /* that are still to be written */
    CLEW_LIST(ClewTurns) sorted_turns;
    ClewIndexList handles;    /* of the calls */
    ClewIndexList newest;     /* a request, by handle */
    ClewIndexList part_lists; /* the call that has the list, for each use of one */
    ClewIndexList arrays[CLEW_N_REQUEST_ARRAYS]; /* by an index + 1 */
    ClewIndexList written_arrays[CLEW_N_REQUEST_ARRAYS];
    uint32_t array_users[CLEW_N_REQUEST_ARRAYS];
    uint32_t free_request;
    ClewKeyMap holds; /* calls that are kept until another takes their place */
    ClewKeyMap thread_index;
    ClewKeyMap open_visits;
    ClewKeyMap totals_index;
    ClewKeyMap turns_index;
    ClewByteArray changes;
};

/* Evaluates to the new element's index. */
#define CLEW_ADD(abridger, list, ...)                                                              \
    __extension__({                                                                                \
        uint32_t added = CLEW_LIST_EXTEND((abridger)->list, &(abridger)->has_failed);              \
        (abridger)->list.at[added] = (typeof(*(abridger)->list.at)){__VA_ARGS__};                  \
        added;                                                                                     \
    })

static inline const ClewSurveyedSite *clew_surveyed_site(const ClewAbridger *abridger,
                                                         uint32_t site) {
    return &abridger->sites.at[site + 1];
}

static inline void clew_tie(ClewAbridger *abridger, uint32_t call, uint32_t needs) {
    CLEW_ADD(abridger, ties, call, needs);
}

static inline void clew_tie_both(ClewAbridger *abridger, uint32_t one, uint32_t other) {
    clew_tie(abridger, one, other);
    clew_tie(abridger, other, one);
}

/* What a call may hold until a later one ends or replaces it. */
typedef enum {
    CLEW_HOLD_OBJECT,
    CLEW_HOLD_LOCK,
    CLEW_HOLD_EXPOSURE,
    CLEW_HOLD_ACCESS,
    CLEW_HOLD_FENCE,
    CLEW_HOLD_ATOMICITY,
    CLEW_HOLD_ATTACHING,
    CLEW_HOLD_DETACHING,
    CLEW_HOLD_DOUBT, /* a receive of which nobody knows what it took; the first of its pattern */
} ClewHeldThing;

static inline uint32_t *clew_hold(ClewAbridger *abridger, ClewHeldThing thing, uint32_t object,
                                  uint64_t detail) {
    return clew_key_map_at(&abridger->holds, thing, object, detail);
}

/* survey.c. Returns false at damage. */
bool clew_survey_records(ClewAbridger *abridger, ClewBytes records);

/* Follows a record that only changes the bases. */
void clew_follow_bases(ClewAbridger *abridger, ClewRecord type, ClewBytes *body);

/* The call that `distance` calls came after, if the records have it. `latest` is an index. */
uint32_t clew_surveyed_call_before(const ClewAbridger *abridger, uint32_t latest,
                                   uint64_t distance);

/* operations.c */
void clew_survey_arguments(ClewAbridger *abridger, uint32_t call, ClewBytes *body);
void clew_survey_results(ClewAbridger *abridger, uint32_t call, ClewBytes *body);
void clew_survey_refusal(ClewAbridger *abridger, uint32_t call);

typedef struct {
    int64_t source;
    int64_t tag;
    uint64_t bytes;
} ClewSurveyedStatus;

static inline ClewSurveyedStatus clew_survey_status(ClewBytes *body) {
    ClewSurveyedStatus status = {.source = clew_bytes_signed(body)};
    status.tag = clew_bytes_signed(body);
    status.bytes = clew_bytes_number(body);
    return status;
}

/* `status` may be NULL. Returns whether any was open. */
bool clew_survey_completion(ClewAbridger *abridger, uint32_t first, uint32_t count, uint32_t call,
                            const ClewSurveyedStatus *status);

/* requests.c */
void clew_survey_handles(ClewAbridger *abridger, uint32_t call, ClewBytes *body);
void clew_survey_matched(ClewAbridger *abridger, uint32_t call, ClewBytes *body);
void clew_survey_new_request(ClewAbridger *abridger, uint32_t call, ClewBytes *body);
void clew_survey_request_results(ClewAbridger *abridger, uint32_t call, ClewBytes *body);

/* Applies the changes to one of the arrays, which get `count` handles. Returns its number. */
uint32_t clew_survey_changes(ClewAbridger *abridger, uint32_t count, ClewBytes *body);

/* Adds zeros until the list has that many elements. */
void clew_lengthen(ClewAbridger *abridger, ClewIndexList *list, uint32_t count);

/* choice.c: marks what is kept, and adds up the rest. */
void clew_choose_kept(ClewAbridger *abridger);
void clew_add_totals(ClewAbridger *abridger, ClewSiteTotals totals);

/* turns.c */
void clew_count_turns(ClewAbridger *abridger, const ClewTurns *turns);

/* Writes the counts that have to come before an operation; or all if that is NULL. */
void clew_write_turns(ClewAbridger *abridger, const ClewTurns *before, ClewByteArray *out);

/* output.c */
void clew_write_abridgement(ClewAbridger *abridger, ClewByteArray *out);
