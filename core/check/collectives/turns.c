#include "check/collectives/turns.h"

#include "check/collectives/votes.h"

static const ClewQuestion which_call = {CLEW_SUBJECT_OPERATION, "operation"};

/* The calls on one object. */
typedef struct {
    const ClewComm *comm;
    const GArray *members;
    guint64 n_setups; /* of the member that has the most */
    guint64 n_reviewed;
    gboolean has_slipped; /* a member's failed call has left no trace of its turn */
} Course;

struct ClewTurns {
    ClewReview *review;
    ClewSetups *setups;
    Course *courses; /* as the history lists their objects */
    GArray *votes;
    GArray *rows;
    guint32 *stamps; /* by rank: the latest instance that it has started, plus 1 */
};

ClewTurns *clew_turns_new(ClewReview *review) {
    const ClewHistory *history = review->history;
    ClewTurns turns = {review,
                       clew_setups_new(history),
                       g_new0(Course, history->comms->len),
                       g_array_new(FALSE, FALSE, sizeof(ClewVote)),
                       clew_ids_new(),
                       g_new0(guint32, history->n_procs)};
    return g_memdup2(&turns, sizeof turns);
}

void clew_turns_free(ClewTurns *turns) {
    clew_setups_free(turns->setups);
    g_free(turns->courses);
    g_array_unref(turns->votes);
    g_array_unref(turns->rows);
    g_free(turns->stamps);
    g_free(turns);
}

static Course *course_of(const ClewTurns *turns, const ClewComm *comm) {
    const ClewReview *review = turns->review;
    Course *course = &turns->courses[comm - (const ClewComm *)review->history->comms->data];
    if (course->comm)
        return course;
    *course = (Course){comm, clew_membership_members_of(review->context->membership, comm)};
    gboolean are_lost = FALSE;
    for (guint i = 0; i < course->members->len; i++) {
        guint32 pid = clew_ids_get(course->members, i);
        course->n_setups =
            MAX(course->n_setups, clew_setups_count(turns->setups, pid, comm->name, CLEW_NONE));
        course->has_slipped |= clew_setups_has_slipped(turns->setups, pid, comm->kind);
        are_lost |= clew_setups_are_lost(review->history, pid, comm);
    }
    course->n_setups = are_lost ? 0 : course->n_setups;
    return course;
}

static ClewDraft *find_derailment(const ClewTurns *turns, const Course *course) {
    return g_hash_table_lookup(turns->review->derailed, course->members);
}

static void derail(const ClewTurns *turns, const Course *course, ClewDraft *draft) {
    g_hash_table_insert(turns->review->derailed, (gpointer)course->members, draft);
}

/* The rank's setup of that number, or NULL. */
static const ClewMemberCall *find_setup(const ClewTurns *turns, const Course *course, guint32 pid,
                                        guint64 number) {
    guint64 found = number;
    const ClewMemberCall *setup = clew_setups_find(turns->setups, pid, course->comm->name, &found);
    return found == number ? setup : NULL;
}

/* Passes over the setups that were dropped on all members. */
static void find_next_setup(const ClewTurns *turns, Course *course) {
    guint64 least = course->n_setups;
    for (guint i = 0; i < course->members->len && least > course->n_reviewed; i++) {
        guint64 number = course->n_reviewed;
        if (clew_setups_find(turns->setups, clew_ids_get(course->members, i), course->comm->name,
                             &number))
            least = MIN(least, number);
    }
    course->n_reviewed = MAX(course->n_reviewed, least);
}

static void add_vote(const ClewTurns *turns, const ClewMemberCall *member) {
    ClewVote vote = {*member,
                     (guintptr)clew_call_function(&turns->review->history->calls, member->call)};
    g_array_append_val(turns->votes, vote);
}

/* Gives the review the calls of the next setup, and `finished` the ranks that ended without it. */
static void gather_setup(const ClewTurns *turns, const Course *course, GArray *finished) {
    ClewReview *review = turns->review;
    g_array_set_size(review->calls, 0);
    g_array_set_size(turns->votes, 0);
    for (guint i = 0; i < course->members->len; i++) {
        guint32 pid = clew_ids_get(course->members, i);
        const ClewMemberCall *setup = find_setup(turns, course, pid, course->n_reviewed);
        if (setup) {
            g_array_append_vals(review->calls, setup, 1);
            add_vote(turns, setup);
        } else if (clew_rank_state(review->history, pid) == CLEW_RANK_FINISHED &&
                   clew_setups_count(turns->setups, pid, course->comm->name, CLEW_NONE) <=
                       course->n_reviewed) {
            clew_ids_add(finished, pid);
        }
    }
    review->comm = course->comm;
    review->function =
        clew_call_function(&review->history->calls, clew_review_call(review, 0)->call);
    review->op = review->function->name ? review->function->name : "collective";
}

static gboolean are_unanimous(const GArray *votes) {
    for (guint i = 1; i < votes->len; i++)
        if (clew_vote_at(votes, i)->value != clew_vote_at(votes, 0)->value)
            return FALSE;
    return TRUE;
}

static void review_setup(const ClewTurns *turns, Course *course) {
    ClewReview *review = turns->review;
    g_autoptr(GArray) finished = clew_ids_new();
    gather_setup(turns, course, finished);
    course->n_reviewed++;
    if (course->has_slipped && !are_unanimous(turns->votes)) {
        course->n_reviewed = course->n_setups;
        return;
    }
    ClewDraft *draft = clew_review_check_votes(review, turns->votes, &which_call);
    if (!draft && !course->has_slipped && finished->len > 0)
        draft = clew_review_report_absence(review, finished);
    if (draft) {
        derail(turns, course, draft);
        return;
    }
    draft = clew_review_check_arguments(review);
    draft = draft ? draft : clew_review_check_pairs(review);
    for (guint i = 0; draft && i < review->calls->len; i++)
        clew_review_explain(review, clew_review_call(review, i)->row, (ClewExplanation){draft});
    if (draft && review->function->form == CLEW_FORM_PERSISTENT)
        g_hash_table_insert(review->ill_prepared, clew_review_preparation_key(review), draft);
}

static void review_setups(const ClewTurns *turns, Course *course, guint64 end) {
    while (course->n_reviewed < end && (find_next_setup(turns, course), course->n_reviewed < end) &&
           !find_derailment(turns, course))
        review_setup(turns, course);
}

/* Has each member vote with the call that it made after so many setups. */
static void gather_turn(const ClewTurns *turns, const Course *course, guint32 instance,
                        guint64 n_setups) {
    const ClewHistory *history = turns->review->history;
    g_array_set_size(turns->votes, 0);
    for (guint i = 0; i < turns->rows->len; i++) {
        ClewMemberCall own = clew_member_call(history, clew_ids_get(turns->rows, i));
        const ClewMemberCall *setup = find_setup(turns, course, own.pid, n_setups);
        add_vote(turns, setup && setup->call < own.call ? setup : &own);
        turns->stamps[own.pid] = instance + 1;
    }
    for (guint i = 0; i < course->members->len; i++) {
        guint32 pid = clew_ids_get(course->members, i);
        const ClewMemberCall *setup = find_setup(turns, course, pid, n_setups);
        if (setup && turns->stamps[pid] != instance + 1 &&
            !clew_history_dropped_member(history, instance, pid))
            add_vote(turns, setup);
    }
}

/* The fewest setups that a member had made before it. Returns whether all members had so many. */
static gboolean count_setups(const ClewTurns *turns, const Course *course, guint64 *least) {
    const ClewHistory *history = turns->review->history;
    guint64 most = 0;
    *least = course->n_setups;
    for (guint i = 0; i < turns->rows->len; i++) {
        ClewEvent row = clew_ids_get(turns->rows, i);
        guint64 n = clew_setups_count(turns->setups, clew_history_pid(history, row),
                                      course->comm->name, clew_history_start_call(history, row));
        *least = MIN(*least, n);
        most = MAX(most, n);
    }
    return *least == most && turns->rows->len == course->members->len;
}

/* A vote in which nobody made a setup is left to the review, which knows more. */
static void check_turn(const ClewTurns *turns, const Course *course, guint32 instance,
                       guint64 n_setups) {
    gather_turn(turns, course, instance, n_setups);
    for (guint i = 0; i < turns->votes->len; i++) {
        const ClewMemberCall *member = &clew_vote_at(turns->votes, i)->member;
        if (member->row != CLEW_NONE && !clew_is_setup(turns->review->history, member->row))
            continue;
        turns->review->comm = course->comm;
        derail(turns, course, clew_review_check_votes(turns->review, turns->votes, &which_call));
        return;
    }
}

/* Its place among the dropped setups is unknown. */
static gboolean has_abridged_row(const ClewTurns *turns) {
    const ClewHistory *history = turns->review->history;
    for (guint i = 0; history->dropped && i < turns->rows->len; i++) {
        ClewMemberCall own = clew_member_call(history, clew_ids_get(turns->rows, i));
        const ClewAbridgement *abridgement =
            clew_history_abridgement_at(history, own.pid, own.call);
        if (abridgement && own.call + 1 < abridgement->end)
            return TRUE;
    }
    return FALSE;
}

gboolean clew_turns_advance(ClewTurns *turns, guint32 instance) {
    const ClewReview *review = turns->review;
    ClewEvent first = clew_ids_get(review->rows, 0);
    const ClewComm *comm = clew_comm_index_find(review->comms, first);
    if (!comm || !clew_history_attributes(review->history, first))
        return TRUE;
    Course *course = course_of(turns, comm);
    if (course->n_reviewed < course->n_setups && !find_derailment(turns, course)) {
        g_array_append_vals(g_array_set_size(turns->rows, 0), review->rows->data,
                            review->rows->len);
        clew_membership_add_starters(review->context->membership, instance, turns->rows);
        guint64 n_setups;
        if (has_abridged_row(turns))
            return !course->has_slipped || comm->kind != CLEW_OBJECT_FILE;
        gboolean is_even = count_setups(turns, course, &n_setups);
        review_setups(turns, course, n_setups);
        if (!is_even && !course->has_slipped && !find_derailment(turns, course) &&
            !clew_is_persistent(review->history, first))
            check_turn(turns, course, instance, n_setups);
    }
    return !course->has_slipped || comm->kind != CLEW_OBJECT_FILE;
}

void clew_turns_finish(ClewTurns *turns) {
    const ClewReview *review = turns->review;
    const ClewHistory *history = review->history;
    for (guint i = 0; history->attribute_sets->len > 0 && i < history->comms->len; i++) {
        Course *course = course_of(turns, &g_array_index(history->comms, ClewComm, i));
        review_setups(turns, course, course->n_setups);
    }
    for (ClewEvent row = history->n_events; row < history->n_rows; row++) {
        const ClewComm *comm = clew_comm_index_find(review->comms, row);
        ClewDraft *draft = comm && clew_is_setup(history, row)
                               ? find_derailment(turns, course_of(turns, comm))
                               : NULL;
        if (draft)
            clew_review_explain(review, row, (ClewExplanation){draft, TRUE});
    }
}
