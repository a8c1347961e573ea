#include "turns.h"

#include "halt.h"
#include "objects.h"

#include <string.h>
#include <time.h>

/* Of the polls that are made to miss, one in so many lets MPI make progress. */
enum { MISSES_A_POLL = 64 };

typedef enum {
    MISSES,     /* a poll that is to get nothing done */
    TAKES,      /* the call is its lane's next step */
    RUNS_FREE,  /* it lies beyond the trace, or is not replayed */
    IS_IGNORED, /* a mark that the trace lacks, or a poll of a window */
} Verdict;
typedef enum { CALL, POLL, MARK, LOOK } Kind;

/* The steps of one recorded thread, or of all if they never were in MPI at once. */
typedef struct {
    uint32_t next;
    uint64_t n_misses;
    time_t overdue_since;
    bool has_ended; /* in an unfinished step */
    bool is_taken;  /* by some thread */
} Lane;

static Lane *lanes;
static uint32_t n_lanes;
static uint32_t *successors; /* by step, if there are several lanes */
static int comm_key;

static __thread Lane *own_lane;
static __thread int depth;

/* Marks look alike on all threads, and would lead one into another's lane. */
bool clew_turns_pass_over(const ClewPlanStep *step) {
    return step->flags & (CLEW_STEP_NESTED | CLEW_STEP_POLLS) ||
           (n_lanes > 1 && step->signature.shape == CLEW_SHAPE_MARK);
}

static uint32_t next_to_take(uint32_t step) {
    while (step < clew_rank.header->n_steps && clew_turns_pass_over(&clew_rank.steps[step]))
        step = successors ? successors[step] : step + 1;
    return step;
}

void clew_turns_prepare(bool is_concurrent) {
    uint32_t n_steps = clew_rank.header->n_steps;
    n_lanes = is_concurrent && clew_rank.header->n_threads > 1 ? clew_rank.header->n_threads : 1;
    lanes = clew_rank_allocate(n_lanes * sizeof *lanes);
    if (n_lanes > 1) {
        successors = clew_rank_allocate(n_steps * sizeof *successors);
        for (uint32_t i = 0; i < n_lanes; i++)
            lanes[i].next = n_steps;
        for (uint32_t step = n_steps; step-- > 0;) {
            Lane *lane = &lanes[clew_rank.steps[step].thread];
            successors[step] = lane->next;
            lane->next = step;
        }
    }
    for (uint32_t i = 0; i < n_lanes; i++)
        lanes[i].next = next_to_take(lanes[i].next);
    own_lane = lanes;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &comm_key, NULL);
}

static const ClewPlanStep *head_of(const Lane *lane) {
    bool has_more = lane && !lane->has_ended && lane->next < clew_rank.header->n_steps;
    return has_more ? &clew_rank.steps[lane->next] : NULL;
}

uint32_t clew_turns_first_owed(void) {
    uint32_t first = CLEW_NO_ITEM;
    for (const Lane *lane = lanes; lane < lanes + n_lanes; lane++)
        if (head_of(lane) && !(head_of(lane)->flags & CLEW_STEP_UNFINISHED) && lane->next < first)
            first = lane->next;
    return first;
}

uint32_t clew_comm_number(MPI_Comm comm) {
    void *number = NULL;
    int found = 0;
    if (comm != MPI_COMM_NULL)
        PMPI_Comm_get_attr(comm, comm_key, &number, &found);
    return found ? (uint32_t)(uintptr_t)number : 0;
}

static int stored_tag(int tag) {
    return tag < 0 ? CLEW_STREAM_ANY : tag;
}

static ClewSignature signature_of(const ClewAttempt *attempt) {
    ClewSignature found = attempt->signature;
    found.peer = found.peer == MPI_ROOT ? CLEW_STREAM_OWN_ROOT : clew_stored_rank(found.peer);
    found.source = clew_stored_rank(found.source);
    found.tag = stored_tag(found.tag);
    found.wanted_tag = stored_tag(found.wanted_tag);
    if (found.shape == CLEW_SHAPE_SEND || found.shape == CLEW_SHAPE_EXCHANGE ||
        found.shape == CLEW_SHAPE_ACCESS || found.shape == CLEW_SHAPE_FILE) {
        MPI_Count size = 0;
        if (attempt->datatype != MPI_DATATYPE_NULL)
            PMPI_Type_size_x(attempt->datatype, &size);
        found.size = attempt->count * size;
    }
    return found;
}

static bool has_name(const ClewPlanStep *step, const char *name) {
    const char *recorded = clew_rank.names[step->name];
    return !*recorded || strcmp(recorded, name) == 0;
}

static bool has_arguments(const ClewPlanStep *step, const ClewAttempt *attempt) {
    const ClewSignature *recorded = &step->signature;
    ClewSignature found = signature_of(attempt);
    return recorded->peer == found.peer && recorded->tag == found.tag &&
           recorded->source == found.source && recorded->wanted_tag == found.wanted_tag &&
           (recorded->size < 0 || recorded->size == found.size);
}

/* A communicator gets its number from the step that makes or first uses it, and must keep it. */
static bool has_comm(const ClewPlanStep *step, const ClewAttempt *attempt) {
    uint32_t number =
        attempt->comm ? clew_comm_number(*attempt->comm) : clew_object_number(attempt->object);
    return !number || number == step->signature.comm;
}

static bool has_requests(const ClewPlanStep *step, const ClewAttempt *attempt) {
    for (uint32_t i = 0; attempt->requests && i < step->n_items; i++) {
        const ClewItem *item = &clew_rank.items[step->first_item + i];
        if ((item->treatment == CLEW_MUST_LIVE || item->treatment == CLEW_MUST_WAIT) &&
            attempt->requests[item->index] == MPI_REQUEST_NULL)
            return false;
        if (item->treatment == CLEW_MUST_BE &&
            attempt->requests[item->index] != clew_rank.requests[item->request])
            return false;
    }
    return true;
}

static bool fits(const ClewPlanStep *step, const ClewTurn *turn, const ClewAttempt *attempt) {
    return step && has_name(step, turn->name) &&
           (step->flags & CLEW_STEP_NAME_ONLY ||
            (has_arguments(step, attempt) && has_comm(step, attempt) &&
             has_requests(step, attempt)));
}

static _Noreturn void depart(const ClewTurn *turn, const ClewAttempt *attempt) {
    const ClewPlanStep *step = head_of(own_lane);
    ClewStand stand = {CLEW_AT_CALL, turn->name, turn->return_address};
    ClewSignature found = signature_of(attempt);
    if (step && has_name(step, turn->name) && has_arguments(step, attempt))
        stand.occasion = has_comm(step, attempt) ? CLEW_AT_OTHER_REQUEST : CLEW_AT_OTHER_COMM;
    clew_depart(&stand, step ? own_lane->next : clew_turns_first_owed(), &found);
}

static bool is_better(const Lane *lane, const Lane *other) {
    return lane->is_taken != other->is_taken ? other->is_taken : lane->next < other->next;
}

/* Threads need not begin in the recorded order, so one takes up a lane that suits it. */
static Lane *find_lane(const ClewTurn *turn, const ClewAttempt *attempt) {
    if (n_lanes == 1)
        return lanes;
    if (own_lane && (own_lane->has_ended || fits(head_of(own_lane), turn, attempt)))
        return own_lane;
    Lane *best = NULL;
    for (Lane *lane = lanes; lane < lanes + n_lanes; lane++)
        if ((!best || is_better(lane, best)) && fits(head_of(lane), turn, attempt))
            best = lane;
    return best;
}

/* A loop that polls until some time is up does not come round as often as it did. */
static bool may_miss_again(Lane *lane) {
    time_t now = time(NULL);
    if (!lane->overdue_since)
        lane->overdue_since = now;
    return head_of(lane)->patience && now - lane->overdue_since <= head_of(lane)->patience;
}

static bool follows_polls(const ClewPlanStep *step) {
    if (!step)
        return false;
    for (const ClewPlanStep *before = step; before-- > clew_rank.steps;)
        if (before->thread == step->thread)
            return before->flags & CLEW_STEP_POLLS;
    return false;
}

static Verdict judge(ClewTurn *turn, const ClewAttempt *attempt, Kind kind) {
    Lane *lane = find_lane(turn, attempt);
    if (lane && own_lane)
        own_lane->is_taken = false;
    if (lane) {
        own_lane = lane;
        lane->is_taken = true;
    }
    const ClewPlanStep *step = head_of(lane);
    if (lane && !step)
        return RUNS_FREE;
    if (kind == POLL && step && lane->n_misses < step->n_misses) {
        lane->n_misses++;
        return MISSES;
    }
    if (fits(step, turn, attempt)) {
        uint32_t next = successors ? successors[lane->next] : lane->next + 1;
        *lane = (Lane){next_to_take(next), .has_ended = step->flags & CLEW_STEP_UNFINISHED,
                       .is_taken = true};
        turn->step = step;
        return TAKES;
    }
    if (kind == MARK || (kind == LOOK && follows_polls(head_of(own_lane))))
        return IS_IGNORED;
    /* The trace counts the misses of all threads at one site together. */
    if (kind == POLL && (!lane || may_miss_again(lane)))
        return MISSES;
    depart(turn, attempt);
}

static void halt_in(const ClewTurn *turn, bool is_midway) {
    clew_halt(&(ClewStand){CLEW_AT_CALL, turn->name, turn->return_address, is_midway});
}

static void number_comm(MPI_Comm comm, uint32_t number) {
    if (comm != MPI_COMM_NULL && number && !clew_comm_number(comm))
        PMPI_Comm_set_attr(comm, comm_key, (void *)(uintptr_t)number);
}

int clew_turn_keep_comm(ClewTurn *turn, int error, const MPI_Comm *made) {
    if (error == MPI_SUCCESS && clew_turn_is_forced(turn))
        number_comm(*made, clew_rank.items[turn->step->first_item].made);
    return error;
}

void clew_turn_keep_object(const ClewTurn *turn, uintptr_t made) {
    pthread_mutex_lock(&clew_rank.lock);
    clew_number_object(
        made, clew_turn_is_forced(turn) ? clew_rank.items[turn->step->first_item].made : 0);
    pthread_mutex_unlock(&clew_rank.lock);
}

static Verdict take(ClewTurn *turn, const ClewAttempt *attempt, Kind kind) {
    if (!clew_rank.is_live || turn->is_nested)
        return RUNS_FREE;
    pthread_mutex_lock(&clew_rank.lock);
    Verdict verdict = judge(turn, attempt, kind);
    /* A cut among polls is reached with the first, since the others may wait for what lies beyond
     * it. */
    bool ends_polls = verdict == IS_IGNORED && kind == LOOK &&
                      clew_halt_is_due(head_of(own_lane)->first_item - 1);
    pthread_mutex_unlock(&clew_rank.lock);
    if (verdict == TAKES) {
        clew_rank.report->step = (uint32_t)(turn->step - clew_rank.steps);
        if (attempt->comm && !(turn->step->flags & CLEW_STEP_NAME_ONLY))
            number_comm(*attempt->comm, turn->step->signature.comm);
    }
    if (ends_polls || (verdict == TAKES && clew_halt_is_due(turn->step->first_item)) ||
        (verdict == RUNS_FREE && clew_halt_is_due(CLEW_NO_ITEM)))
        halt_in(turn, false);
    return verdict;
}

void clew_turn_take(ClewTurn *turn, const ClewAttempt *attempt) {
    take(turn, attempt, CALL);
}

void clew_turn_look(ClewTurn *turn, const ClewAttempt *attempt) {
    take(turn, attempt, LOOK);
}

/* A miss needs no MPI call, but other ranks may be waiting for this one's progress. */
bool clew_turn_poll(ClewTurn *turn, const ClewAttempt *attempt) {
    static __thread unsigned n_misses;
    if (take(turn, attempt, POLL) != MISSES)
        return true;
    if (++n_misses % MISSES_A_POLL == 0)
        clew_rank_make_progress();
    return false;
}

void clew_turn_mark(ClewTurn *turn, const char *name) {
    if (n_lanes == 1)
        take(turn, &(ClewAttempt){{CLEW_SHAPE_MARK, .size = clew_mark_hash(name)}}, MARK);
}

const ClewItem *clew_turn_item(ClewTurn *turn, uint32_t i) {
    static const ClewItem as_given = {CLEW_AS_GIVEN};
    if (!turn->step || i >= turn->step->n_items)
        return &as_given;
    if (clew_halt_is_due(turn->step->first_item + i))
        halt_in(turn, true);
    return &clew_rank.items[turn->step->first_item + i];
}

int clew_turn_keep(ClewTurn *turn, int error, const MPI_Request *request) {
    if (error == MPI_SUCCESS && turn->step)
        clew_rank.requests[clew_rank.items[turn->step->first_item].request] = *request;
    return error;
}

bool clew_turn_begin(void) {
    return depth++ > 0;
}

void clew_turn_end(ClewTurn *turn) {
    if (turn->step) {
        clew_turn_item(turn, turn->step->n_items - 1);
        clew_halt_count_step(turn->step);
        clew_rank.report->step = (uint32_t)(turn->step - clew_rank.steps) + 1;
    }
    depth--;
}
