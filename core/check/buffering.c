/* Plays the run again with no buffers: a send waits for its receive to be posted, and a collective
 * for all its members. Where that sticks, the program relies on something that MPI does not
 * promise. */
#include "check/inquiry.h"
#include "check/schedule.h"

enum { MOST_STEPS_SAID = 3 };

/* A long way to each of many cycles would make the search quadratic, so those ways are rationed. */
enum { WAY_STEPS_AN_EVENT = 4, SPARE_WAY_STEPS = 1000000 };

typedef struct {
    gsize next;        /* its step */
    guint32 n_choices; /* posted receives that are unmatched, and could match another way */
    guint32 place;     /* on the path, plus 1 */
} Process;

typedef struct {
    ClewInquiry *inquiry;
    const ClewHistory *history;
    const ClewSchedule *schedule;
    Process *processes;
    guint64 *started;  /* by event */
    guint32 *gathered; /* by hub: how many of its first members have started */
    GArray *runnable;
    GArray *path; /* the events at which processes wait, each for the next */
} Play;

static gboolean is_choice(const ClewHistory *history, ClewEvent event) {
    return clew_history_type(history, event) == CLEW_READ &&
           (clew_history_code(history, CLEW_FIELD_WILDCARD, event) == 1 ||
            clew_history_has_trait(history, event,
                                   CLEW_TRAIT_ANY_SOURCE | CLEW_TRAIT_ANY_TAG | CLEW_TRAIT_CHOSEN));
}

/* The event that a process waits at, or CLEW_NONE at its end. */
static ClewEvent head_of(const Play *play, guint32 pid) {
    gsize next = play->processes[pid].next;
    return next < play->schedule->first[pid + 1] ? clew_step_event(play->schedule->steps[next])
                                                 : CLEW_NONE;
}

static void wake(const Play *play, ClewEvent event) {
    guint32 pid = clew_history_pid(play->history, event);
    if (head_of(play, pid) == event)
        clew_ids_add(play->runnable, pid);
}

static void start_member(const Play *play, const ClewHub *hub) {
    const ClewEvent *members = play->history->members + hub->first;
    guint32 *gathered = &play->gathered[hub - play->history->hubs];
    guint32 n_members = hub->end - hub->first;
    while (*gathered < n_members && clew_bits_get(play->started, members[*gathered]))
        ++*gathered;
    for (guint32 i = 0; *gathered == n_members && i < n_members; i++)
        wake(play, members[i]);
}

static void start(const Play *play, ClewEvent event) {
    const ClewHistory *history = play->history;
    const ClewHub *hub = clew_history_hub(history, event);
    ClewEvent other = history->link[event];
    clew_bits_set(play->started, event);
    if (hub) {
        start_member(play, hub);
    } else if (other != CLEW_NONE && clew_bits_get(play->started, other)) {
        play->processes[clew_history_pid(history, other)].n_choices -=
            (guint32)is_choice(history, other);
        wake(play, other);
    } else if (other != CLEW_NONE) {
        play->processes[clew_history_pid(history, event)].n_choices +=
            (guint32)is_choice(history, event);
    }
}

/* A partner that has not started, or CLEW_NONE. */
static ClewEvent awaited_by(const Play *play, ClewEvent event) {
    const ClewHistory *history = play->history;
    const ClewHub *hub = clew_history_hub(history, event);
    if (!hub)
        return clew_bits_get(play->started, history->link[event]) ? CLEW_NONE
                                                                  : history->link[event];
    guint32 slot = hub->first + play->gathered[hub - history->hubs];
    return slot < hub->end ? history->members[slot] : CLEW_NONE;
}

static void run_all(const Play *play) {
    while (play->runnable->len > 0) {
        guint32 pid = clew_ids_get(play->runnable, play->runnable->len - 1);
        g_array_set_size(play->runnable, play->runnable->len - 1);
        for (gsize *next = &play->processes[pid].next; *next < play->schedule->first[pid + 1];
             ++*next) {
            ClewStep step = play->schedule->steps[*next];
            if (!clew_step_is_wait(step))
                start(play, clew_step_event(step));
            else if (awaited_by(play, clew_step_event(step)) != CLEW_NONE)
                break;
        }
    }
}

/* A point-to-point receive would wait with buffers too. */
static gboolean was_let_off(const ClewHistory *history, ClewEvent event) {
    return clew_history_type(history, event) != CLEW_READ || clew_history_hub(history, event);
}

static void say_wait(const Play *play, ClewDraft *draft, ClewEvent event) {
    const ClewHistory *history = play->history;
    ClewEvent awaited = awaited_by(play, event);
    guint32 pid = clew_history_pid(history, event);
    guint32 other = clew_history_pid(history, awaited);
    const char *call = clew_words_call(draft->words, event);
    clew_draft_add_site(draft, clew_history_quark(history, CLEW_FIELD_SITE, awaited));
    if (clew_history_hub(history, event))
        clew_draft_say(draft, "rank %u would wait in %s for rank %u to join", pid, call, other);
    else if (clew_history_type(history, event) == CLEW_WRITE)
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
    ClewDraft *draft =
        clew_drafts_open(play->inquiry->drafts,
                         clew_likeness_of_rows(history, CLEW_FINDING_UNSAFE_BUFFERING, cycle));
    for (guint i = 0; i < cycle->len; i++) {
        ClewEvent event = clew_ids_get(cycle, i);
        clew_draft_add_event(draft, event,
                             was_let_off(history, event) ? CLEW_CULPRIT : CLEW_WITNESS);
    }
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

void clew_check_buffering(ClewInquiry *inquiry) {
    const ClewHistory *history = inquiry->history;
    if (!clew_trusts_order(history))
        return;
    g_auto(ClewSchedule) schedule = clew_schedule_make(history);
    g_autofree Process *processes = g_new0(Process, history->n_procs);
    g_autofree guint64 *started = clew_bits_new(history->n_events);
    g_autofree guint32 *gathered = g_new0(guint32, history->n_hubs);
    g_autoptr(GArray) runnable = clew_ids_new();
    g_autoptr(GArray) path = clew_ids_new();
    play_to_end(&(Play){inquiry, history, &schedule, processes, started, gathered, runnable, path});
}
