/* Bad arguments, and calls at the wrong time or on the wrong thread. */
#include "check/rules/rules.h"

#include "formats/stream/violations.h"

/* Only the violations of other threads and of callbacks lie between one and its sequels. */
enum { FARTHEST_SEQUEL = 256 };

typedef struct {
    const ClewAnnotation *annotation;
    ClewViolation violation;
    ClewCallSite from;
    gboolean has_returned;
    gboolean was_refused;
    ClewStack freed;
} Case;

static ClewViolation read_violation(const ClewHistory *history, const ClewAnnotation *annotation) {
    return clew_violation_read(clew_numbers_of(history, annotation), annotation->n_values);
}

static const ClewAnnotation *annotation_at(const ClewHistory *history, guint index) {
    const GArray *all = history->annotations.by_kind[CLEW_ANNOTATION_VIOLATION];
    return index < all->len ? &g_array_index(all, ClewAnnotation, index) : NULL;
}

static void read_sequels(const ClewHistory *history, guint index, Case *own) {
    for (guint i = index + 1; i < index + FARTHEST_SEQUEL && !own->has_returned; i++) {
        const ClewAnnotation *next = annotation_at(history, i);
        if (!next || next->call != own->annotation->call)
            return;
        if (clew_annotation_value(&history->annotations, next, CLEW_VIOLATION_SERIAL) !=
            own->violation.serial)
            continue;
        ClewViolation sequel = read_violation(history, next);
        own->has_returned = sequel.rule == CLEW_SEQUEL_RETURNED;
        own->was_refused = own->has_returned && sequel.value;
        own->freed = sequel.rule == CLEW_SEQUEL_FREED ? next->stack : own->freed;
    }
}

/* A rank that has finished without returning from the call has left it by an error handler. */
static gboolean read_case(const ClewHistory *history, guint index, Case *own) {
    const ClewAnnotation *annotation = annotation_at(history, index);
    *own = (Case){annotation, read_violation(history, annotation)};
    if (clew_rule_is_sequel(own->violation.rule) || own->violation.rule == CLEW_N_RULES)
        return FALSE;
    own->from = clew_site_of_annotation(history, annotation, own->violation.function);
    read_sequels(history, index, own);
    own->was_refused |=
        !own->has_returned && clew_end_fate_of(history, annotation->pid) == CLEW_FATE_FINISHED;
    own->was_refused &= clew_rule_is_about_arguments(own->violation.rule);
    return TRUE;
}

static gboolean is_note(const Case *own) {
    return own->was_refused || own->violation.rule == CLEW_RULE_UNPORTABLE_REDUCTION;
}

static ClewDraft *open_draft(ClewCheckContext *context, const Case *own) {
    ClewRule rule = own->violation.rule;
    ClewDiagnosticKind kind = clew_rule_is_about_arguments(rule) ? CLEW_FINDING_INVALID_ARGUMENT
                              : clew_rule_is_about_threads(rule) ? CLEW_FINDING_THREAD_LEVEL
                                                                 : CLEW_FINDING_OUTSIDE_MPI;
    /* Its last mark keeps these apart from what the check of windows finds. */
    return clew_drafts_open(context->drafts,
                            (ClewLikeness){kind,
                                           {own->from.site, own->from.call,
                                            G_MAXUINT32 - 2 * rule - (guint32)is_note(own)}});
}

static gboolean involves_other_thread(ClewRule rule) {
    return rule >= CLEW_RULE_NOT_SERIALIZED && rule <= CLEW_RULE_BUSY_AT_FINALIZE;
}

static void say_argument(ClewDraft *draft, const Case *own) {
    const ClewViolation *violation = &own->violation;
    if (violation->position > 0 && violation->element > 0)
        clew_draft_say(draft, "that is element %" G_GINT64_FORMAT " of argument %" G_GINT64_FORMAT,
                       violation->element - 1, violation->position);
    else if (violation->position > 0)
        clew_draft_say(draft, "that is argument %" G_GINT64_FORMAT, violation->position);
    if (own->freed)
        clew_draft_say(draft, "it was freed in %s", clew_words_site(draft->words, own->freed));
    if (own->was_refused)
        clew_draft_say(draft, "MPI refused the call, and the program went on");
    else if (own->has_returned)
        clew_draft_say(draft, "this MPI let it pass");
}

static void say_case(ClewDraft *draft, const Case *own) {
    const ClewHistory *history = draft->words->history;
    ClewRule rule = own->violation.rule;
    g_autofree char *text =
        clew_violation_text(&own->violation, clew_words_call_site(draft->words, own->from));
    clew_draft_say(draft, "rank %u %s", own->annotation->pid, text);
    if (rule == CLEW_RULE_OTHER_THREAD)
        clew_draft_say(draft, "MPI provided only MPI_THREAD_%s",
                       own->violation.value ? "FUNNELED" : "SINGLE");
    else if (involves_other_thread(rule))
        clew_draft_say(draft, "that thread was in %s",
                       clew_words_call_site(
                           draft->words, *clew_call_site(&history->calls, own->annotation->call)));
    else if (clew_rule_is_about_arguments(rule))
        say_argument(draft, own);
}

/* A recorded call is entered just after its violation, unless another thread's comes between. */
static void add_row(ClewDraft *draft, const Case *own) {
    const ClewHistory *history = draft->words->history;
    ClewCall call = own->annotation->call + 1;
    if (call >= history->calls.first[own->annotation->pid + 1])
        return;
    const ClewCallSite *from = clew_call_site(&history->calls, call);
    ClewEvent row = from->call == own->from.call && from->site == own->from.site
                        ? clew_history_row_of_call(history, call)
                        : CLEW_NONE;
    if (row != CLEW_NONE)
        clew_draft_add_row(draft, row);
}

static void report(ClewCheckContext *context, const Case *own) {
    const ClewHistory *history = context->history;
    guint32 pid = own->annotation->pid;
    ClewDraft *draft = open_draft(context, own);
    draft->is_lower_bound = draft->finding->count >= CLEW_MOST_VIOLATIONS;
    if (is_note(own))
        draft->finding->severity = CLEW_SEVERITY_NOTE;
    if (clew_draft_is_new(draft))
        say_case(draft, own);
    if (clew_draft_blame(draft, pid) != CLEW_CULPRIT)
        add_row(draft, own);
    clew_draft_add_rank(draft, pid, CLEW_CULPRIT);
    clew_draft_add_site(draft, pid, own->from);
    if (own->freed)
        clew_draft_add_site(draft, pid, clew_call_site_of_stack(history->stacks, 0, own->freed));
    if (involves_other_thread(own->violation.rule))
        clew_draft_add_site(draft, pid, *clew_call_site(&history->calls, own->annotation->call));
}

void clew_check_rules(ClewCheckContext *context) {
    Case own;
    for (guint i = 0; annotation_at(context->history, i); i++)
        if (read_case(context->history, i, &own))
            report(context, &own);
    clew_check_leaks(context);
}

/* The index of the first that hangs on `call` or a later one. */
static guint find_from(const ClewHistory *history, ClewCall call) {
    guint low = 0;
    for (guint high = history->annotations.by_kind[CLEW_ANNOTATION_VIOLATION]->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (annotation_at(history, middle)->call < call)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

ClewDraft *clew_find_fatal_violation(ClewCheckContext *context, guint32 pid) {
    const ClewHistory *history = context->history;
    if (!annotation_at(history, 0))
        return NULL;
    ClewCall end = history->calls.first[pid + 1];
    for (guint i = find_from(history, end); i-- > 0;) {
        const ClewAnnotation *annotation = annotation_at(history, i);
        Case own;
        if (annotation->pid != pid || annotation->call + 2 < end)
            break;
        if (!read_case(history, i, &own) || own.has_returned ||
            !clew_rule_may_be_fatal(own.violation.rule))
            continue;
        ClewDraft *draft = open_draft(context, &own);
        draft->finding->count--; /* it is no new case */
        return draft;
    }
    return NULL;
}
