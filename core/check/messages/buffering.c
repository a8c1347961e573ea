/* Plays the run again with no buffers: a send waits for its receive to be posted, and a collective
 * or the making of a communicator for all its members. Where that sticks, the program relies on
 * something that MPI does not promise. */
#include "check/context.h"
#include "check/messages/schedule.h"
#include "check/messages/send-modes.h"

enum { MOST_STEPS_SAID = 3 };

/* A long way to each of many cycles would make the search quadratic, so those ways are rationed. */
enum { WAY_STEPS_AN_EVENT = 4, SPARE_WAY_STEPS = 1000000 };

typedef struct {
    gsize next;        /* its step */
    guint32 n_choices; /* posted receives that are unmatched, and could match another way */
    guint32 place;     /* on the path, plus 1 */
} Process;

typedef struct {
    ClewCheckContext *context;
    const ClewHistory *history;
    const ClewSchedule *schedule;
    Process *processes;
    guint64 *started;  /* by row */
    guint32 *gathered; /* by instance: how many of its first members have started */
    GArray *runnable;
    GArray *path; /* the rows at which processes wait, each for the next */
} Play;

static gboolean is_choice(const ClewHistory *history, ClewEvent event) {
    return clew_history_type(history, event) == CLEW_READ &&
           (clew_history_code(history, CLEW_FIELD_WILDCARD, event) == 1 ||
            clew_history_has_trait(history, event,
                                   CLEW_TRAIT_ANY_SOURCE | CLEW_TRAIT_ANY_TAG | CLEW_TRAIT_CHOSEN));
}

/* The row that a process waits at, or CLEW_NONE at its end. */
static ClewEvent head_of(const Play *play, guint32 pid) {
    gsize next = play->processes[pid].next;
    return next < play->schedule->first[pid + 1] ? clew_step_row(play->schedule->steps[next])
                                                 : CLEW_NONE;
}

static void wake(const Play *play, ClewEvent row) {
    guint32 pid = clew_history_pid(play->history, row);
    if (head_of(play, pid) == row)
        clew_ids_add(play->runnable, pid);
}

static void start_member(const Play *play, guint32 instance) {
    guint32 n_members;
    const ClewEvent *members = clew_schedule_members(play->schedule, instance, &n_members);
    guint32 *gathered = &play->gathered[instance];
    while (*gathered < n_members && clew_bits_get(play->started, members[*gathered]))
        ++*gathered;
    for (guint32 i = 0; *gathered == n_members && i < n_members; i++)
        wake(play, members[i]);
}

static void start(const Play *play, ClewEvent row) {
    const ClewHistory *history = play->history;
    guint32 instance = clew_history_instance_index(history, row);
    ClewEvent other = instance == CLEW_NONE ? history->link[row] : CLEW_NONE;
    clew_bits_set(play->started, row);
    if (instance != CLEW_NONE) {
        start_member(play, instance);
    } else if (other != CLEW_NONE && clew_bits_get(play->started, other)) {
        play->processes[clew_history_pid(history, other)].n_choices -=
            (guint32)is_choice(history, other);
        wake(play, other);
    } else if (other != CLEW_NONE) {
        play->processes[clew_history_pid(history, row)].n_choices +=
            (guint32)is_choice(history, row);
    }
}

/* A partner that has not started, or CLEW_NONE. */
static ClewEvent awaited_by(const Play *play, ClewEvent row) {
    const ClewHistory *history = play->history;
    guint32 instance = clew_history_instance_index(history, row);
    if (instance == CLEW_NONE)
        return clew_bits_get(play->started, history->link[row]) ? CLEW_NONE : history->link[row];
    guint32 n_members;
    const ClewEvent *members = clew_schedule_members(play->schedule, instance, &n_members);
    return play->gathered[instance] < n_members ? members[play->gathered[instance]] : CLEW_NONE;
}

static void run_all(const Play *play) {
    while (play->runnable->len > 0) {
        guint32 pid = clew_ids_get(play->runnable, play->runnable->len - 1);
        g_array_set_size(play->runnable, play->runnable->len - 1);
        for (gsize *next = &play->processes[pid].next; *next < play->schedule->first[pid + 1];
             ++*next) {
            ClewStep step = play->schedule->steps[*next];
            if (!clew_step_is_wait(step))
                start(play, clew_step_row(step));
            else if (awaited_by(play, clew_step_row(step)) != CLEW_NONE)
                break;
        }
    }
}

/* A point-to-point receive would wait with buffers too. */
static gboolean was_let_off(const ClewHistory *history, ClewEvent row) {
    return clew_history_type(history, row) != CLEW_READ || clew_history_instance(history, row);
}

static void add_row(ClewDraft *draft, ClewEvent row) {
    clew_draft_add_event(draft, row,
                         was_let_off(draft->words->history, row) ? CLEW_CULPRIT : CLEW_WITNESS);
}

static void say_wait(const Play *play, ClewDraft *draft, ClewEvent row) {
    const ClewHistory *history = play->history;
    ClewEvent awaited = awaited_by(play, row);
    guint32 pid = clew_history_pid(history, row);
    guint32 other = clew_history_pid(history, awaited);
    const char *call = clew_words_call(draft->words, row);
    clew_draft_add_site(draft, other, clew_history_call_site(history, awaited));
    if (clew_history_instance_index(history, row) != CLEW_NONE)
        clew_draft_say(draft, "rank %u would wait in %s for rank %u to join", pid, call, other);
    else if (clew_history_type(history, row) == CLEW_WRITE)
        clew_draft_say(draft, "rank %u would wait for rank %u to post the receive for %s", pid,
                       other, call);
    else
        clew_draft_say(draft, "rank %u would wait in %s for rank %u to get to %s", pid, call, other,
                       clew_words_call(draft->words, awaited));
}

static void say_cycle(const Play *play, ClewDraft *draft, const GArray *cycle) {
    clew_draft_say(draft, "the run would deadlock if sends and collectives were synchronous, as "
                          "MPI allows them to be");
    for (guint i = 0; i < MIN(cycle->len, MOST_STEPS_SAID); i++)
        say_wait(play, draft, clew_ids_get(cycle, i));
    if (cycle->len > MOST_STEPS_SAID)
        clew_draft_say(draft, "so it goes on, round a cycle of %u ranks", cycle->len);
}

/* With a choice open on one of its ranks, the run might have got round the cycle. */
static void report_cycle(const Play *play, const GArray *cycle) {
    const ClewHistory *history = play->history;
    for (guint i = 0; i < cycle->len; i++)
        if (play->processes[clew_history_pid(history, clew_ids_get(cycle, i))].n_choices > 0)
            return;
    ClewLikeness likeness = clew_likeness_of_no_sites(CLEW_FINDING_UNSAFE_BUFFERING);
    for (guint i = 0; i < cycle->len; i++)
        clew_likeness_add_site(&likeness, clew_history_location(history, clew_ids_get(cycle, i)));
    ClewDraft *draft = clew_drafts_open(play->context->drafts, likeness);
    for (guint i = 0; i < cycle->len; i++)
        add_row(draft, clew_ids_get(cycle, i));
    if (clew_draft_is_new(draft))
        say_cycle(play, draft, cycle);
}

/* Lets the cycle's sends and collectives go, as the real run did. */
static void break_cycle(const Play *play, const GArray *cycle) {
    gboolean has_any = FALSE;
    for (guint i = 0; i < cycle->len; i++)
        has_any |= was_let_off(play->history, clew_ids_get(cycle, i));
    for (guint i = 0; i < cycle->len; i++) {
        guint32 pid = clew_history_pid(play->history, clew_ids_get(cycle, i));
        if (!has_any || was_let_off(play->history, clew_ids_get(cycle, i))) {
            play->processes[pid].next++;
            clew_ids_add(play->runnable, pid);
        }
    }
}

/* Returns the cycle that holds up a process, and takes the way to it out of `budget`. */
static GArray *find_cycle(const Play *play, guint32 pid, gint64 *budget) {
    const ClewHistory *history = play->history;
    GArray *path = g_array_set_size(play->path, 0);
    for (; !play->processes[pid].place;
         pid = clew_history_pid(history, awaited_by(play, head_of(play, pid)))) {
        clew_ids_add(path, head_of(play, pid));
        play->processes[pid].place = path->len;
    }
    guint32 n_before = play->processes[pid].place - 1;
    for (guint i = 0; i < path->len; i++)
        play->processes[clew_history_pid(history, clew_ids_get(path, i))].place = 0;
    *budget -= n_before;
    return g_array_remove_range(path, 0, n_before);
}

static void play_to_end(const Play *play) {
    const ClewHistory *history = play->history;
    gint64 budget = WAY_STEPS_AN_EVENT * (gint64)history->n_events + SPARE_WAY_STEPS;
    for (guint32 pid = history->n_procs; pid-- > 0;) {
        play->processes[pid].next = play->schedule->first[pid];
        clew_ids_add(play->runnable, pid);
    }
    run_all(play);
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        while (head_of(play, pid) != CLEW_NONE && budget > 0) {
            const GArray *cycle = find_cycle(play, pid, &budget);
            report_cycle(play, cycle);
            break_cycle(play, cycle);
            run_all(play);
        }
    }
}

void clew_check_buffering(ClewCheckContext *context) {
    const ClewHistory *history = context->history;
    if (!clew_trusts_order(history))
        return;
    clew_check_ready_sends(context);
    clew_check_buffered_sends(context);
    g_auto(ClewSchedule) schedule = clew_schedule_make(history);
    g_autofree Process *processes = g_new0(Process, history->n_procs);
    g_autofree guint64 *started = clew_bits_new(history->n_operations);
    g_autofree guint32 *gathered = g_new0(guint32, history->n_instances);
    g_autoptr(GArray) runnable = clew_ids_new();
    g_autoptr(GArray) path = clew_ids_new();
    play_to_end(&(Play){context, history, &schedule, processes, started, gathered, runnable, path});
}
