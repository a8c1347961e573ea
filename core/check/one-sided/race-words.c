/* Puts a race on a window or a file into words. */
#include "check/one-sided/races.h"

#include "history/order/order.h"

/* The one basic datatype of an accumulate, or 0. */
static ClewQuark element_of(const ClewHistory *history, const ClewAccess *access) {
    g_autoptr(GArray) runs = clew_signature_runs(
        history->signatures, clew_history_attributes(history, access->source)->signature);
    return runs->len == 1 ? g_array_index(runs, ClewSignatureRun, 0).type : 0;
}

static ClewCallSite site_of(const ClewHistory *history, const ClewAccess *access) {
    if (!access->is_load_or_store)
        return *clew_call_site(&history->calls, access->start);
    ClewCallSite from = clew_call_site_of_stack(
        history->stacks, clew_intern(access->mode == CLEW_ACCESS_WRITES ? "a store" : "a load"),
        clew_local_access_at(history, access->source)->stack);
    from.location = from.site;
    return from;
}

static const char *name_access(ClewWords *words, const ClewAccess *access) {
    const char *call = clew_words_call_site(words, site_of(words->history, access));
    return access->is_local && !access->is_load_or_store
               ? clew_words_format(words, "the %s buffer of %s",
                                   access->mode == CLEW_ACCESS_WRITES ? "receive" : "send", call)
               : call;
}

static const char *verb_of(const ClewAccess *access) {
    static const char *const verbs[CLEW_N_ACCESS_MODES] = {"reads", "reads", "updates", "writes"};
    return verbs[access->mode];
}

static const char *name_bytes(const ClewSurvey *survey, const ClewAccess *a, const ClewAccess *b) {
    ClewWords *words = &survey->context->words;
    const ClewRegion *region = clew_region_at(survey->regions, a->region);
    const ClewWindowPart *part = clew_window_part(survey, region->object, region->rank);
    ClewByteRange bytes = clew_regions_meet(survey->regions, a->region, b->region);
    const char *memory = region->rank == CLEW_NONE ? "one file"
                         : part && part->traits & CLEW_WINDOW_SYMMETRIC
                             ? clew_words_format(words, "rank %u's symmetric memory", region->rank)
                             : clew_words_format(words, "rank %u's window", region->rank);
    if (bytes.start == bytes.end || (part && part->traits & CLEW_WINDOW_DYNAMIC))
        return clew_words_format(words, "the same bytes of %s", memory);
    return bytes.end - bytes.start == 1
               ? clew_words_format(words, "byte %" G_GINT64_FORMAT " of %s", bytes.start, memory)
               : clew_words_format(words,
                                   "bytes %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT " of %s",
                                   bytes.start, bytes.end - 1, memory);
}

static void say_conflict(ClewDraft *draft, const ClewAccess *a, const ClewAccess *b,
                         ClewConflict conflict) {
    const ClewHistory *history = draft->words->history;
    ClewQuark of_a = conflict == CLEW_CONFLICT_TYPES ? element_of(history, a) : 0;
    ClewQuark of_b = conflict == CLEW_CONFLICT_TYPES ? element_of(history, b) : 0;
    if (conflict == CLEW_CONFLICT_TYPES)
        clew_draft_say(draft, "accumulates are atomic only with one datatype, not %s and %s",
                       of_a ? clew_quark_text(of_a) : "a struct",
                       of_b ? clew_quark_text(of_b) : "a struct");
    else if (conflict == CLEW_CONFLICT_ALIGNMENT)
        clew_draft_say(draft, "accumulates are atomic only where their elements line up");
    else if (conflict == CLEW_CONFLICT_REDUCTIONS)
        clew_draft_say(draft, "accumulates are atomic only with one reduction, not %s and %s",
                       clew_reduction_name(clew_history_attributes(history, a->source)->reduction),
                       clew_reduction_name(clew_history_attributes(history, b->source)->reduction));
}

static gboolean begins_before(ClewOrder *order, const ClewAccess *a, const ClewAccess *b) {
    return !a->is_local && b->begin != CLEW_NONE && clew_order_leads_to(order, a->begin, b->begin);
}

/* The access that was started in time, and only completed too late; or NULL. */
static const ClewAccess *find_unfinished(const ClewHistory *history, const ClewAccess *a,
                                         const ClewAccess *b) {
    if (a->pid == b->pid)
        return a->start <= b->start ? a : b;
    g_autoptr(ClewOrder) order = clew_order_new(history);
    return begins_before(order, a, b) ? a : begins_before(order, b, a) ? b : NULL;
}

/* Whether the access comes from a library that the program calls, such as HDF5. */
static gboolean is_librarys(const ClewHistory *history, const ClewAccess *access) {
    ClewStack stack = site_of(history, access).stack;
    ClewStack site = clew_stack_site(history->stacks, stack);
    while (stack != site && clew_stack_top(history->stacks, stack)->owner == CLEW_CODE_RUNTIME)
        stack = clew_stack_caller(history->stacks, stack);
    return stack != site || clew_stack_top(history->stacks, stack)->owner == CLEW_CODE_SYSTEM;
}

static gboolean lacks_only_sync(const ClewAccess *first, const ClewAccess *a, const ClewAccess *b) {
    return first && (a->pid != b->pid || first->done < MAX(a->start, b->start));
}

/* Libraries count on the file system for that, and their users cannot change it. */
static gboolean is_left_to_file_system(const ClewHistory *history, const ClewAccess *a,
                                       const ClewAccess *b) {
    return is_librarys(history, a) && is_librarys(history, b) &&
           lacks_only_sync(find_unfinished(history, a, b), a, b);
}

static void say_order(ClewDraft *draft, const ClewAccess *a, const ClewAccess *b,
                      gboolean is_file) {
    const ClewHistory *history = draft->words->history;
    const ClewAccess *first = find_unfinished(history, a, b);
    if (draft->finding->severity == CLEW_SEVERITY_NOTE) {
        clew_draft_say(draft, "the library orders the two without MPI_File_sync, which is enough "
                              "on a POSIX file system, but not on NFS");
        return;
    }
    if (is_file && (!first || lacks_only_sync(first, a, b))) {
        clew_draft_say(draft, first ? "one comes after the other, but need not see what that did"
                                    : "nothing orders the two");
        clew_draft_say(
            draft,
            "put MPI_File_sync, a barrier and MPI_File_sync between them, or set atomic mode");
        return;
    }
    if (!first) {
        clew_draft_say(draft,
                       a->guard && b->guard
                           ? "nothing orders the two, and shared locks do not keep each other out"
                           : "nothing orders the two");
        return;
    }
    const char *name = name_access(draft->words, first);
    if (first->done == CLEW_NONE) {
        clew_draft_say(draft, "%s comes first, but nothing completes it", name);
        return;
    }
    ClewCall done = first->end != CLEW_NONE && first->pid != (first == a ? b : a)->pid &&
                            !clew_history_runs_on(history, first->end, first->pid)
                        ? clew_history_call_of(history, first->end)
                        : first->done;
    clew_draft_say(draft, "%s comes first, but is complete only after %s", name,
                   clew_words_call_site(draft->words, *clew_call_site(&history->calls, done)));
}

static void add_access(ClewDraft *draft, const ClewAccess *access) {
    clew_draft_add_rank(draft, access->pid, CLEW_CULPRIT);
    clew_draft_add_site(draft, access->pid, site_of(draft->words->history, access));
    if (!access->is_local)
        clew_draft_add_row(draft, access->source);
}

ClewDraft *clew_report_race(const ClewSurvey *survey, const ClewAccess *a, const ClewAccess *b,
                            ClewConflict conflict) {
    const ClewHistory *history = survey->history;
    gboolean is_file = clew_region_at(survey->regions, a->region)->rank == CLEW_NONE;
    ClewLikeness likeness =
        clew_likeness_of_no_sites(is_file ? CLEW_FINDING_FILE_RACE : CLEW_FINDING_ONE_SIDED_RACE);
    clew_likeness_add_site(&likeness, site_of(history, a).location);
    clew_likeness_add_site(&likeness, site_of(history, b).location);
    gboolean is_note = is_file && is_left_to_file_system(history, a, b);
    if (is_note)
        likeness = (ClewLikeness){CLEW_FINDING_FILE_RACE, {1}};
    ClewDraft *draft = clew_drafts_open(survey->context->drafts, likeness);
    if (is_note)
        draft->finding->severity = CLEW_SEVERITY_NOTE;
    add_access(draft, b);
    add_access(draft, a);
    if (!clew_draft_is_new(draft))
        return draft;
    ClewWords *words = draft->words;
    clew_draft_say(draft, "rank %u %s %s in %s", b->pid, verb_of(b), name_bytes(survey, a, b),
                   name_access(words, b));
    clew_draft_say(draft, "rank %u %s them too, in %s", a->pid, verb_of(a), name_access(words, a));
    say_conflict(draft, a, b, conflict);
    say_order(draft, a, b, is_file);
    return draft;
}
