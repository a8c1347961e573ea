#include "diagnostics/drafts.h"

#include "base/containers/hash.h"
#include "history/attributes.h"
#include "history/describe.h"
#include "history/order/waits.h"

#include <string.h>

enum { MOST_EVENTS = 10000, MOST_SITES = 16, MOST_VICTIM_GROUPS = 3, MOST_CALLS = 6 };

struct ClewDrafts {
    ClewWords *words;
    GPtrArray *all;
    GPtrArray *unsettled;
    GHashTable *by_likeness;
};

static guint hash_likeness(gconstpointer key) {
    const ClewLikeness *likeness = key;
    return (guint)clew_hash_mix((guint64)likeness->kind << 32 | likeness->marks[0],
                                (guint64)likeness->marks[1] << 32 | likeness->marks[2]);
}

static gboolean equal_likenesses(gconstpointer a, gconstpointer b) {
    return memcmp(a, b, sizeof(ClewLikeness)) == 0;
}

static void free_draft(gpointer data) {
    ClewDraft *draft = data;
    g_clear_pointer(&draft->finding, clew_diagnostic_free);
    g_string_free(draft->message, TRUE);
    for (ClewBlame blame = 0; blame < CLEW_N_BLAMES; blame++)
        g_array_unref(draft->ranks[blame]);
    g_hash_table_unref(draft->blames);
    g_array_unref(draft->victims);
    for (guint i = 0; i < draft->stacks->len; i++)
        g_array_unref(g_array_index(draft->stacks, ClewDraftStack, i).ranks);
    g_array_unref(draft->stacks);
    clew_rank_groups_clear(&draft->calls);
    g_free(draft);
}

ClewDrafts *clew_drafts_new(void) {
    ClewDrafts *drafts = g_new(ClewDrafts, 1);
    *drafts = (ClewDrafts){NULL, g_ptr_array_new_with_free_func(free_draft), g_ptr_array_new(),
                           g_hash_table_new_full(hash_likeness, equal_likenesses, g_free, NULL)};
    return drafts;
}

void clew_drafts_free(ClewDrafts *drafts) {
    g_ptr_array_unref(drafts->all);
    g_ptr_array_unref(drafts->unsettled);
    g_hash_table_unref(drafts->by_likeness);
    g_free(drafts);
}

static ClewDraft *new_draft(ClewWords *words, ClewDiagnosticKind kind) {
    ClewDraft draft = {clew_diagnostic_new(kind, CLEW_NONE, NULL, 0),
                       words,
                       g_string_new(NULL),
                       .blames = g_hash_table_new(NULL, NULL),
                       .victims = clew_ids_new(),
                       .stacks = g_array_new(FALSE, FALSE, sizeof(ClewDraftStack)),
                       .calls = clew_rank_groups_make()};
    for (ClewBlame blame = 0; blame < CLEW_N_BLAMES; blame++)
        draft.ranks[blame] = clew_ids_new();
    return g_memdup2(&draft, sizeof draft);
}

ClewDraft *clew_drafts_open(ClewDrafts *drafts, ClewLikeness likeness) {
    ClewDraft *draft = g_hash_table_lookup(drafts->by_likeness, &likeness);
    if (!draft) {
        draft = new_draft(drafts->words, likeness.kind);
        g_ptr_array_add(drafts->all, draft);
        g_ptr_array_add(drafts->unsettled, draft);
        g_hash_table_insert(drafts->by_likeness, g_memdup2(&likeness, sizeof likeness), draft);
    }
    draft->begins_case = draft->finding->count++ > 0;
    return draft;
}

const GPtrArray *clew_drafts_list(const ClewDrafts *drafts) {
    return drafts->unsettled;
}

void clew_draft_say(ClewDraft *draft, const char *format, ...) {
    GString *message = draft->message;
    if (draft->is_settled)
        return;
    gsize start = g_string_append(message, message->len ? " " : "")->len;
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(message, format, arguments);
    va_end(arguments);
    g_string_append_c(message, '.');
    message->str[start] = g_ascii_toupper(message->str[start]);
}

ClewBlame clew_draft_blame(const ClewDraft *draft, guint32 pid) {
    guint stored = GPOINTER_TO_UINT(g_hash_table_lookup(draft->blames, GUINT_TO_POINTER(pid)));
    return stored ? stored - 1 : CLEW_N_BLAMES;
}

void clew_draft_add_rank(ClewDraft *draft, guint32 pid, ClewBlame blame) {
    if (blame >= clew_draft_blame(draft, pid))
        return;
    g_hash_table_insert(draft->blames, GUINT_TO_POINTER(pid), GUINT_TO_POINTER(blame + 1));
    clew_ids_add(draft->ranks[blame], pid);
}

/* Its index, or else the number of stacks. */
static guint find_stack(const ClewDraft *draft, ClewStack stack) {
    guint i = 0;
    while (i < draft->stacks->len && g_array_index(draft->stacks, ClewDraftStack, i).stack != stack)
        i++;
    return i;
}

void clew_draft_add_site(ClewDraft *draft, guint32 pid, ClewCallSite from) {
    GArray *sites = draft->finding->sites;
    if (from.site && sites->len < MOST_SITES && !clew_ids_contain(sites, from.site))
        clew_ids_add(sites, from.site);
    guint index = find_stack(draft, from.stack);
    gboolean begins_case = draft->begins_case;
    draft->begins_case = FALSE;
    if (from.stack == CLEW_NO_STACK || index == MOST_SITES || draft->is_settled)
        return;
    if (index == draft->stacks->len)
        g_array_append_vals(draft->stacks,
                            &(ClewDraftStack){from.stack, from.call, clew_ids_new(), begins_case},
                            1);
    ClewDraftStack *own = &g_array_index(draft->stacks, ClewDraftStack, index);
    if (own->call && from.call && own->call != from.call)
        own->call = clew_intern("the calls");
    if (own->ranks->len == 0 || clew_ids_get(own->ranks, own->ranks->len - 1) != pid)
        clew_ids_add(own->ranks, pid);
}

void clew_draft_add_thread(ClewDraft *draft, const ClewThreadStack *thread) {
    clew_draft_add_site(draft, thread->pid,
                        clew_call_site_of_stack(draft->words->history->stacks, 0, thread->stack));
}

void clew_draft_add_row(ClewDraft *draft, ClewEvent row) {
    if (draft->finding->events->len < MOST_EVENTS)
        clew_ids_add(draft->finding->events, row);
}

void clew_draft_add_event(ClewDraft *draft, ClewEvent row, ClewBlame blame) {
    const ClewHistory *history = draft->words->history;
    guint32 pid = clew_history_pid(history, row);
    ClewCallSite from = clew_history_call_site(history, row);
    /* Where a rank that took part got stuck later would blur where it was at the time. */
    if (blame == CLEW_VICTIM && clew_draft_blame(draft, pid) < CLEW_VICTIM)
        from.stack = CLEW_NO_STACK;
    clew_draft_add_rank(draft, pid, blame);
    clew_draft_add_site(draft, pid, from);
    if (blame == CLEW_VICTIM)
        clew_ids_add(draft->victims, row);
    clew_draft_add_row(draft, row);
}

static void move_to_front(GArray *ids, guint32 id) {
    for (guint i = ids->len; i-- > 0;)
        if (clew_ids_get(ids, i) == id)
            g_array_remove_index(ids, i);
    g_array_prepend_val(ids, id);
}

void clew_draft_set_cause(ClewDraft *draft, guint32 pid, ClewEvent row) {
    ClewCallSite from = clew_history_call_site(draft->words->history, row);
    clew_draft_add_rank(draft, pid, CLEW_CULPRIT);
    clew_draft_add_event(draft, row, CLEW_WITNESS);
    move_to_front(draft->ranks[CLEW_CULPRIT], pid);
    move_to_front(draft->finding->events, row);
    if (from.site)
        move_to_front(draft->finding->sites, from.site);
    guint index = find_stack(draft, from.stack);
    if (index < draft->stacks->len) {
        ClewDraftStack stack = g_array_index(draft->stacks, ClewDraftStack, index);
        g_array_prepend_val(g_array_remove_index(draft->stacks, index), stack);
    }
    draft->has_cause = TRUE;
}

void clew_draft_add_call(ClewDraft *draft, ClewEvent row) {
    const ClewHistory *history = draft->words->history;
    guint32 pid = clew_history_pid(history, row);
    ClewCallSite from = clew_history_call_site(history, row);
    g_autoptr(GString) text = g_string_new(from.call ? clew_quark_text(from.call) : "a call");
    clew_describe_site(text, " at ", from.location);
    clew_rank_groups_add(&draft->calls, text->str, pid);
    clew_draft_add_rank(draft, pid, CLEW_CULPRIT);
    clew_draft_add_site(draft, pid, from);
}

void clew_draft_add_exit_state(ClewDraft *draft, guint32 pid, ClewBlame blame) {
    const ClewHistory *history = draft->words->history;
    guint n;
    const ClewEvent *pending = clew_history_pending_of(history, pid, &n);
    clew_draft_add_rank(draft, pid, blame);
    clew_draft_add_site(draft, pid, clew_history_last_call_site(history, pid));
    if (pending || history->first[pid] < history->first[pid + 1])
        clew_draft_add_event(draft, pending ? *pending : history->first[pid + 1] - 1, blame);
}

ClewLikeness clew_likeness_of_no_sites(ClewDiagnosticKind kind) {
    return (ClewLikeness){kind, {G_MAXUINT32}};
}

void clew_likeness_add_site(ClewLikeness *likeness, ClewQuark location) {
    likeness->marks[0] = MIN(likeness->marks[0], location);
    likeness->marks[1] = MAX(likeness->marks[1], location);
}

/* "ranks {0,1} in MPI_Recv at halo.c:42; rank 2 in ...; and in 3 more places". */
static void say_calls(ClewDraft *draft, const char *lead, const ClewRankGroups *calls, guint most) {
    g_autoptr(GString) list = g_string_new(NULL);
    guint n = calls->texts->len;
    for (guint i = 0; i < MIN(n, most); i++) {
        clew_describe_ranks(g_string_append(list, i ? "; " : ""), "rank",
                            clew_rank_groups_ranks(calls, i));
        g_string_append_printf(list, " in %s", clew_rank_groups_text(calls, i));
    }
    if (n > most)
        g_string_append_printf(list, "; and in %s",
                               clew_words_count(draft->words, n - most, "more place"));
    if (n > 0)
        clew_draft_say(draft, "%s: %s", lead, list->str);
}

static void say_victims(ClewDraft *draft) {
    const ClewHistory *history = draft->words->history;
    g_auto(ClewRankGroups) calls = clew_rank_groups_make();
    g_autoptr(GString) call = g_string_new(NULL);
    for (guint i = 0; i < draft->victims->len; i++) {
        ClewEvent row = clew_ids_get(draft->victims, i);
        if (clew_draft_blame(draft, clew_history_pid(history, row)) != CLEW_VICTIM)
            continue;
        clew_describe_call(g_string_truncate(call, 0), history, row);
        clew_rank_groups_add(&calls, call->str, clew_history_pid(history, row));
    }
    say_calls(draft, "blocked behind that", &calls, MOST_VICTIM_GROUPS);
}

/* That of the cause goes first, or else those of the chief culprit. */
static void hand_over_stacks(const ClewDraft *draft, gboolean leading) {
    for (guint i = 0; i < draft->stacks->len; i++) {
        ClewDraftStack own = g_array_index(draft->stacks, ClewDraftStack, i);
        gboolean leads = draft->has_cause
                             ? i == 0
                             : clew_ids_contain(own.ranks, clew_diagnostic_rank(draft->finding));
        if (leads != leading)
            continue;
        clew_ids_sort_unique(own.ranks);
        ClewRankStack *stack =
            clew_diagnostic_add_stack(draft->finding, own.call, draft->words->history->stacks,
                                      own.stack, g_array_ref(own.ranks));
        stack->is_further_case = own.is_further_case;
    }
}

static void list_ranks(const ClewDraft *draft) {
    GArray *ranks = g_array_set_size(draft->finding->ranks, 0);
    clew_ids_sort_unique(draft->ranks[CLEW_VICTIM]);
    for (ClewBlame blame = 0; blame < CLEW_N_BLAMES; blame++)
        for (guint i = 0; i < draft->ranks[blame]->len; i++)
            if (clew_draft_blame(draft, clew_ids_get(draft->ranks[blame], i)) == blame)
                clew_ids_add(ranks, clew_ids_get(draft->ranks[blame], i));
}

/* The events of all cases are listed, those of the first one first. */
static gint64 find_moment(const ClewDraft *draft) {
    const ClewHistory *history = draft->words->history;
    const ClewDiagnostic *finding = draft->finding;
    guint64 count = MAX(finding->count, 1);
    guint64 n_events =
        MIN(finding->events->len, MAX((finding->events->len + count - 1) / count, 2));
    gint64 moment = n_events > 0 && history->calls.count > 0 ? G_MININT64 : G_MAXINT64;
    for (guint i = 0; i < n_events && moment < G_MAXINT64; i++) {
        ClewEvent row = clew_ids_get(finding->events, i);
        ClewCall call = clew_history_call(history, CLEW_DETAIL_END_CALL, row);
        gboolean is_over = call != CLEW_NONE && clew_call_code(&history->calls, CLEW_CALLS_DURATION,
                                                               call) != CLEW_NIL_CODE;
        moment = is_over ? MAX(moment, clew_call_end(&history->calls, call)) : G_MAXINT64;
    }
    return moment;
}

static void settle(ClewDraft *draft) {
    list_ranks(draft);
    if (draft->is_settled)
        return;
    hand_over_stacks(draft, TRUE);
    hand_over_stacks(draft, FALSE);
    draft->finding->moment = find_moment(draft);
    draft->is_settled = TRUE;
}

void clew_drafts_settle(ClewDrafts *drafts) {
    for (guint i = 0; i < drafts->all->len; i++) {
        ClewDraft *draft = drafts->all->pdata[i];
        settle(draft);
        g_array_set_size(draft->finding->events, 0);
        g_array_set_size(draft->victims, 0);
    }
    g_ptr_array_set_size(drafts->unsettled, 0);
}

void clew_drafts_resume(ClewDrafts *drafts, ClewWords *words) {
    drafts->words = words;
    for (guint i = 0; i < drafts->all->len; i++)
        ((ClewDraft *)drafts->all->pdata[i])->words = words;
}

static ClewDiagnostic *finish(ClewDraft *draft) {
    ClewDiagnostic *finding = draft->finding;
    settle(draft);
    draft->is_settled = FALSE;
    if (finding->count > 1 && !draft->hides_count)
        clew_draft_say(draft, "there are %s%" G_GUINT64_FORMAT " such cases, from %s",
                       draft->is_lower_bound ? "at least " : "", finding->count,
                       clew_words_ranks(draft->words, draft->ranks[CLEW_CULPRIT]));
    if (draft->calls.texts->len > 1)
        say_calls(draft, "they come from", &draft->calls, MOST_CALLS);
    say_victims(draft);
    finding->message = g_strdup(draft->message->str);
    return g_steal_pointer(&draft->finding);
}

/* A note is the cause of nothing, whatever its kind. */
static guint place_of(const ClewDiagnostic *finding) {
    return finding->kind + (finding->severity == CLEW_SEVERITY_NOTE ? CLEW_GAP : 0U);
}

static int compare_kinds(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(place_of(*(ClewDiagnostic *const *)a),
                        place_of(*(ClewDiagnostic *const *)b));
}

GPtrArray *clew_drafts_finish(ClewDrafts *drafts) {
    GPtrArray *findings = clew_diagnostics_new();
    for (guint i = 0; i < drafts->all->len; i++)
        g_ptr_array_add(findings, finish(drafts->all->pdata[i]));
    g_ptr_array_sort(findings, compare_kinds);
    return findings;
}
