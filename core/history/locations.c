#include "history/locations.h"

#include "base/containers/hash.h"
#include "base/limits.h"

#include <string.h>

#define PATH_ARROW " => "

/* Of more callers than this, a location names only those at which stacks part. */
enum { MOST_CALLERS_SAID = 5 };

/* A path that is too long loses its outermost callers. */
static ClewQuark intern_path(const GString *path) {
    if (path->len <= CLEW_MAX_PATH_BYTES)
        return clew_intern(path->str);
    const char *tail = strstr(path->str + path->len - CLEW_MAX_PATH_BYTES, PATH_ARROW);
    g_autofree char *cut = tail ? g_strconcat("...", tail, NULL) : NULL;
    return cut ? clew_intern(cut) : 0;
}

ClewQuark clew_extend_callpath(ClewQuark path, ClewQuark routine) {
    if (!path)
        return routine;
    g_autoptr(GString) longer = g_string_new(clew_quark_text(path));
    g_string_append_printf(longer, PATH_ARROW "%s", clew_quark_text(routine));
    ClewQuark extended = intern_path(longer);
    return extended ? extended : routine;
}

/* The next frame out that is as much the user's as the site is. That passes over what lies between
 * two of their routines, such as std::function. */
static ClewStack next_caller(const ClewStacks *stacks, ClewStack stack, ClewCodeOwner owner) {
    do
        stack = clew_stack_caller(stacks, stack);
    while (stack != CLEW_NO_STACK && clew_stack_top(stacks, stack)->owner > owner);
    return stack;
}

static ClewQuark callpath_of(const ClewStacks *stacks, ClewStack site) {
    ClewCodeOwner owner = clew_stack_top(stacks, site)->owner;
    g_autoptr(GString) path = g_string_new(NULL);
    for (ClewStack at = site; at != CLEW_NO_STACK && path->len <= CLEW_MAX_PATH_BYTES;
         at = next_caller(stacks, at, owner)) {
        ClewQuark function = clew_stack_top(stacks, at)->function;
        if (function)
            g_string_prepend(g_string_prepend(path, path->len ? PATH_ARROW : ""),
                             clew_quark_text(function));
    }
    return path->len ? intern_path(path) : 0;
}

ClewCallSite clew_call_site_of_stack(const ClewStacks *stacks, ClewQuark call, ClewStack stack) {
    ClewStack site = clew_stack_site(stacks, stack);
    const ClewStackFrame *frame = clew_stack_top(stacks, site);
    return (ClewCallSite){call, frame->place, frame->function, callpath_of(stacks, site), stack};
}

/* Stacks read from their sites outwards form a tree, in which a node is a place after a node. */
typedef struct {
    const ClewStacks *stacks;
    GHashTable *nodes;  /* by parent and place */
    GArray *n_children; /* by node; 0 is the root */
} Forks;

static guint32 follow(const Forks *forks, guint32 parent, ClewQuark place) {
    gpointer key = GSIZE_TO_POINTER((gsize)parent << 32 | place);
    guint32 node = GPOINTER_TO_UINT(g_hash_table_lookup(forks->nodes, key));
    if (node)
        return node;
    node = forks->n_children->len;
    clew_ids_add(forks->n_children, 0);
    g_array_index(forks->n_children, guint32, parent)++;
    g_hash_table_insert(forks->nodes, key, GUINT_TO_POINTER(node));
    return node;
}

typedef struct {
    ClewQuark place;
    gboolean is_deciding; /* another stack that is the same so far has another caller here */
} Caller;

/* Adds the stack to the tree, and lists its site's callers up to the last deciding one. */
static GArray *list_callers(const Forks *forks, ClewStack stack) {
    GArray *callers = g_array_new(FALSE, FALSE, sizeof(Caller));
    ClewStack site = clew_stack_site(forks->stacks, stack);
    const ClewStackFrame *frame = clew_stack_top(forks->stacks, site);
    guint32 node = follow(forks, 0, frame->place);
    guint n_needed = 0;
    for (ClewStack at = site; (at = next_caller(forks->stacks, at, frame->owner));) {
        Caller caller = {clew_stack_top(forks->stacks, at)->place,
                         clew_ids_get(forks->n_children, node) > 1};
        g_array_append_val(callers, caller);
        n_needed = caller.is_deciding ? callers->len : n_needed;
        node = follow(forks, node, caller.place);
    }
    return g_array_set_size(callers, n_needed);
}

/* The routine of a library that the site called, if that made the MPI call; else 0. */
static ClewQuark find_library_entry(const ClewStacks *stacks, ClewStack stack) {
    ClewStack site = clew_stack_site(stacks, stack);
    ClewQuark entry = 0;
    for (; stack != site; stack = clew_stack_caller(stacks, stack))
        entry = clew_stack_top(stacks, stack)->function;
    return entry;
}

static ClewQuark locate(const Forks *forks, const ClewCallSite *from) {
    g_autoptr(GArray) callers = list_callers(forks, from->stack);
    g_autoptr(GArray) said = clew_ids_new();
    g_autoptr(GString) text = g_string_new(clew_quark_text(
        clew_stack_top(forks->stacks, clew_stack_site(forks->stacks, from->stack))->place));
    ClewQuark entry = find_library_entry(forks->stacks, from->stack);
    if (entry)
        g_string_append_printf(text, " (within %s)", clew_quark_text(entry));
    for (guint i = 0; i < callers->len; i++) {
        Caller caller = g_array_index(callers, Caller, i);
        /* Recursion repeats its places. */
        if ((caller.is_deciding || callers->len <= MOST_CALLERS_SAID) &&
            !clew_ids_contain(said, caller.place)) {
            clew_ids_add(said, caller.place);
            g_string_append_printf(text, ", from %s", clew_quark_text(caller.place));
        }
    }
    return clew_intern(text->str);
}

static guint hash_pair(gconstpointer key) {
    return (guint)clew_hash_mix(0, GPOINTER_TO_SIZE(key));
}

void clew_history_locate_calls(ClewHistory *history) {
    GArray *sites = history->calls.sites;
    g_autoptr(GHashTable) nodes = g_hash_table_new(hash_pair, NULL);
    g_autoptr(GArray) n_children = clew_ids_new();
    Forks forks = {history->stacks, nodes, n_children};
    clew_ids_add(n_children, 0);
    for (guint i = 0; i < sites->len; i++)
        g_array_unref(list_callers(&forks, g_array_index(sites, ClewCallSite, i).stack));
    for (guint i = 0; i < sites->len; i++) {
        ClewCallSite *from = &g_array_index(sites, ClewCallSite, i);
        from->location = from->stack && from->site ? locate(&forks, from) : from->site;
    }
}

/* An event has the call that gives its times. A pending row has the call that waits for it. */
ClewCall clew_history_call_of(const ClewHistory *history, ClewEvent row) {
    ClewCall end = clew_history_call(history, CLEW_DETAIL_END_CALL, row);
    if (history->flags[row] & CLEW_FLAG_PENDING && end != CLEW_NONE)
        return end;
    return row < history->n_events ? clew_history_timing_call(history, row)
                                   : clew_history_start_call(history, row);
}

guint32 clew_history_rank_of_call(const ClewHistory *history, ClewCall call) {
    guint32 rank = 0;
    for (guint32 end = history->n_procs; rank + 1 < end;) {
        guint32 middle = rank + (end - rank) / 2;
        *(history->calls.first[middle] <= call ? &rank : &end) = middle;
    }
    return rank;
}

static gboolean is_of_call(const ClewHistory *history, ClewEvent row, ClewCall call) {
    return clew_history_start_call(history, row) == call ||
           clew_history_call(history, CLEW_DETAIL_END_CALL, row) == call;
}

/* Of the events from `first` on that a call times, the one that carries its time, or CLEW_NONE. */
static ClewEvent find_carrier(const ClewHistory *history, ClewEvent first, ClewEvent end,
                              ClewCall call) {
    for (ClewEvent event = first; event < end && clew_history_timing_call(history, event) == call;
         event++)
        if (clew_history_seconds(history, CLEW_FIELD_DURATION, event) > 0)
            return event;
    return CLEW_NONE;
}

/* Events lie in the order of the calls that time them, so the search spreads from where one of this
 * call would be. A request is seldom open for long. */
ClewEvent clew_history_row_of_call(const ClewHistory *history, ClewCall call) {
    enum { FARTHEST = 1 << 16 };
    guint32 rank = clew_history_rank_of_call(history, call);
    ClewEvent first = history->first[rank];
    ClewEvent end = history->first[rank + 1];
    ClewEvent near = first;
    for (ClewEvent after = end; near < after;) {
        ClewEvent middle = near + (after - near) / 2;
        if (clew_history_timing_call(history, middle) < call)
            near = middle + 1;
        else
            after = middle;
    }
    ClewEvent carrier = find_carrier(history, near, end, call);
    if (carrier != CLEW_NONE)
        return carrier;
    guint n_pending;
    const ClewEvent *pending = clew_history_pending_of(history, rank, &n_pending);
    for (guint32 distance = 0; distance < MIN(end - first, FARTHEST); distance++) {
        if (distance < end - near && is_of_call(history, near + distance, call))
            return near + distance;
        if (distance < near - first && is_of_call(history, near - 1 - distance, call))
            return near - 1 - distance;
    }
    for (guint i = 0; i < n_pending; i++)
        if (is_of_call(history, pending[i], call))
            return pending[i];
    return CLEW_NONE;
}

ClewCallSite clew_history_call_site(const ClewHistory *history, ClewEvent row) {
    ClewQuark site = clew_history_quark(history, CLEW_FIELD_SITE, row);
    ClewCall call =
        history->stacks->frames->len > 1 ? clew_history_call_of(history, row) : CLEW_NONE;
    if (call != CLEW_NONE && clew_call_site(&history->calls, call)->site == site)
        return *clew_call_site(&history->calls, call);
    return (ClewCallSite){clew_history_quark(history, CLEW_FIELD_CALL, row), site,
                          clew_history_quark(history, CLEW_FIELD_ROUTINE, row),
                          clew_history_quark(history, CLEW_FIELD_CALLPATH, row), .location = site};
}

ClewCallSite clew_history_last_call_site(const ClewHistory *history, guint32 pid) {
    const ClewCalls *calls = &history->calls;
    ClewExitState exit = clew_history_exit_state(history, pid);
    if (exit.call && calls->first[pid] < calls->first[pid + 1])
        return *clew_call_site(calls, calls->first[pid + 1] - 1);
    return (ClewCallSite){exit.call, exit.site, .location = exit.site};
}

static gboolean path_has(const char *path, const char *routine) {
    for (const char *name = path; name;) {
        const char *arrow = strstr(name, PATH_ARROW);
        gsize length = arrow ? (gsize)(arrow - name) : strlen(name);
        if (length == strlen(routine) && memcmp(name, routine, length) == 0)
            return TRUE;
        name = arrow ? arrow + strlen(PATH_ARROW) : NULL;
    }
    return FALSE;
}

/* A table has only the call path, and the compiler wrappers see routines that tail calls hide. */
gboolean clew_history_is_within(const ClewHistory *history, ClewEvent row, ClewQuark routine) {
    ClewCallSite from = clew_history_call_site(history, row);
    for (ClewStack at = from.stack; at != CLEW_NO_STACK;
         at = clew_stack_caller(history->stacks, at))
        if (clew_stack_top(history->stacks, at)->function == routine ||
            clew_stack_top(history->stacks, at)->place == routine)
            return TRUE;
    return from.routine == routine || from.site == routine ||
           path_has(clew_quark_text(from.callpath), clew_quark_text(routine));
}

const ClewThreadStack *clew_history_threads_of(const ClewHistory *history, guint32 pid, guint *n) {
    const ClewThreadStack *threads = (const ClewThreadStack *)history->thread_stacks->data;
    guint first = 0;
    for (guint end = history->thread_stacks->len; first < end;) {
        guint middle = first + (end - first) / 2;
        if (threads[middle].pid < pid)
            first = middle + 1;
        else
            end = middle;
    }
    for (*n = 0; first + *n < history->thread_stacks->len && threads[first + *n].pid == pid;)
        ++*n;
    return *n ? &threads[first] : NULL;
}
