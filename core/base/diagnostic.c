#include "base/diagnostic.h"

static const struct {
    const char *name;
    const char *title;
    ClewSeverity severity;
} kinds[] = {
    [CLEW_DEPARTURE_PEER] = {"peer", "A wrong peer", CLEW_SEVERITY_WARNING},
    [CLEW_DEPARTURE_TAG] = {"tag", "A wrong tag", CLEW_SEVERITY_WARNING},
    [CLEW_DEPARTURE_SIZE] = {"size", "A wrong size", CLEW_SEVERITY_WARNING},
    [CLEW_DEPARTURE_COMM] = {"comm", "A wrong communicator", CLEW_SEVERITY_WARNING},
    [CLEW_DEPARTURE_REDUCTION] = {"reduction", "A wrong reduction", CLEW_SEVERITY_WARNING},
    [CLEW_DEPARTURE_OTHER] = {"other", "Another event than the one that is due",
                              CLEW_SEVERITY_WARNING},
    [CLEW_DEPARTURE_MISSING] = {"missing", "An event is missing", CLEW_SEVERITY_WARNING},
    [CLEW_DEPARTURE_EXTRA] = {"extra", "An event too many", CLEW_SEVERITY_WARNING},
    [CLEW_DEPARTURE_SWAPPED] = {"swapped", "Two events are swapped", CLEW_SEVERITY_WARNING},
    [CLEW_DEPARTURE_BLOCKED] = {"blocked", "A call never returns", CLEW_SEVERITY_WARNING},
    [CLEW_DEPARTURE_STOPPED] = {"stopped", "The rank ends too soon", CLEW_SEVERITY_WARNING},
    [CLEW_DEPARTURE_WILDCARD] = {"wildcard", "A wildcard receive gets another message",
                                 CLEW_SEVERITY_WARNING},
    [CLEW_DEPARTURE_TIMING] = {"timing", "Too slow", CLEW_SEVERITY_WARNING},
    [CLEW_DEPARTURE_COUNT] = {"count", "A loop has another number of rounds",
                              CLEW_SEVERITY_WARNING},
    [CLEW_DEPARTURE_DATA] = {"data", "Other data", CLEW_SEVERITY_WARNING},
    [CLEW_FINDING_OUTSIDE_MPI] = {"outside-mpi", "Call Outside MPI"},
    [CLEW_FINDING_THREAD_LEVEL] = {"thread-level", "Thread Level"},
    [CLEW_FINDING_INVALID_ARGUMENT] = {"invalid-argument", "Invalid Argument"},
    [CLEW_FINDING_BUFFER_SIZE] = {"buffer-size", "Buffer Does Not Fit"},
    [CLEW_FINDING_BUFFER_LIFETIME] = {"buffer-lifetime", "Buffer Gone Too Soon"},
    [CLEW_FINDING_BUFFER_OVERLAP] = {"buffer-overlap", "Overlapping Buffers"},
    [CLEW_FINDING_BUFFER_MODIFIED] = {"buffer-modified", "Buffer Touched Too Soon"},
    [CLEW_FINDING_ONE_SIDED_EPOCH] = {"one-sided-epoch", "Wrong Epoch"},
    [CLEW_FINDING_ONE_SIDED_RACE] = {"one-sided-race", "One-Sided Race"},
    [CLEW_FINDING_TYPE_MISMATCH] = {"type-mismatch", "Type Mismatch"},
    [CLEW_FINDING_TRUNCATION] = {"truncation", "Truncation"},
    [CLEW_FINDING_COLLECTIVE_MISMATCH] = {"collective-mismatch", "Collective Mismatch"},
    [CLEW_FINDING_CRASH] = {"crash", "Crash"},
    [CLEW_FINDING_DEADLOCK] = {"deadlock", "Deadlock"},
    [CLEW_FINDING_LEAKED_REQUEST] = {"leaked-request", "Leaked Request"},
    [CLEW_FINDING_UNREAD_MESSAGE] = {"unread-message", "Unread Message"},
    [CLEW_FINDING_PROFILE_SCHEMA] = {"profile-schema", "Profile Schema"},
    [CLEW_FINDING_PROFILE_RANKS] = {"profile-ranks", "Rank Identities"},
    [CLEW_FINDING_PROFILE_STEPS] = {"profile-steps", "Step Identities"},
    [CLEW_FINDING_PROFILE_COUNTS] = {"profile-counts", "Frame Counts"},
    [CLEW_FINDING_PROFILE_DURATION] = {"profile-duration", "Invalid Duration"},
    [CLEW_FINDING_SCRIPT] = {"script", "Failed Statement"},
    [CLEW_FINDING_LEAKED_OBJECT] = {"leaked-object", "Leaked Object", CLEW_SEVERITY_WARNING},
    [CLEW_FINDING_FILE_RACE] = {"file-race", "File Race", CLEW_SEVERITY_WARNING},
    [CLEW_FINDING_NOT_A_NUMBER] = {"not-a-number", "Not a Number", CLEW_SEVERITY_WARNING},
    [CLEW_FINDING_STALL] = {"stall", "Stall", CLEW_SEVERITY_WARNING},
    [CLEW_FINDING_UNSAFE_BUFFERING] = {"unsafe-buffering", "Unsafe Buffering",
                                       CLEW_SEVERITY_WARNING},
    [CLEW_FINDING_INCOMPLETE] = {"incomplete", "Incomplete Trace", CLEW_SEVERITY_NOTE},
    [CLEW_FINDING_MESSAGE_RACE] = {"message-race", "Message Race", CLEW_SEVERITY_NOTE},
    [CLEW_FINDING_WAIT] = {"wait", "Waiting", CLEW_SEVERITY_NOTE},
    [CLEW_GAP] = {"gap", "Gap", CLEW_SEVERITY_NOTE},
};

static void clear_stack(gpointer data) {
    ClewRankStack *stack = data;
    g_array_unref(stack->ranks);
    g_array_unref(stack->frames);
}

ClewDiagnostic *clew_diagnostic_new(ClewDiagnosticKind kind, guint32 pid, const char *message,
                                    guint64 count) {
    ClewDiagnostic diagnostic = {kind,
                                 kinds[kind].severity,
                                 g_strdup(message),
                                 count,
                                 .ranks = clew_ids_new(),
                                 .sites = clew_ids_new(),
                                 .events = clew_ids_new(),
                                 .stacks = g_array_new(FALSE, FALSE, sizeof(ClewRankStack)),
                                 .iterations = clew_ids_new(),
                                 .overall = CLEW_NONE};
    g_array_set_clear_func(diagnostic.stacks, clear_stack);
    if (pid != CLEW_NONE)
        clew_ids_add(diagnostic.ranks, pid);
    return g_memdup2(&diagnostic, sizeof diagnostic);
}

void clew_diagnostic_free(ClewDiagnostic *diagnostic) {
    g_free(diagnostic->message);
    g_array_unref(diagnostic->ranks);
    g_array_unref(diagnostic->sites);
    g_array_unref(diagnostic->events);
    g_array_unref(diagnostic->stacks);
    g_array_unref(diagnostic->iterations);
    g_free(diagnostic->phase);
    g_free(diagnostic->expected);
    g_free(diagnostic->found);
    g_free(diagnostic->explanation);
    g_free(diagnostic);
}

const char *clew_diagnostic_kind_name(ClewDiagnosticKind kind) {
    return kinds[kind].name;
}

const char *clew_diagnostic_name(const ClewDiagnostic *diagnostic) {
    return kinds[diagnostic->kind].name;
}

const char *clew_diagnostic_title(const ClewDiagnostic *diagnostic) {
    return kinds[diagnostic->kind].title;
}

const char *clew_severity_name(ClewSeverity severity) {
    static const char *const names[] = {"error", "warning", "note"};
    return names[severity];
}

guint32 clew_diagnostic_rank(const ClewDiagnostic *diagnostic) {
    return diagnostic->ranks->len ? clew_ids_get(diagnostic->ranks, 0) : CLEW_NONE;
}

ClewQuark clew_diagnostic_site(const ClewDiagnostic *diagnostic) {
    return diagnostic->sites->len ? clew_ids_get(diagnostic->sites, 0) : 0;
}

ClewRankStack *clew_diagnostic_add_stack(ClewDiagnostic *diagnostic, ClewQuark call,
                                         const ClewStacks *stacks, ClewStack stack, GArray *ranks) {
    ClewRankStack added = {ranks, call, clew_stack_frames(stacks, stack)};
    GArray *all = g_array_append_val(diagnostic->stacks, added);
    return &g_array_index(all, ClewRankStack, all->len - 1);
}

GPtrArray *clew_diagnostics_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)clew_diagnostic_free);
}

guint clew_diagnostics_count(const GPtrArray *diagnostics, ClewSeverity severity) {
    guint count = 0;
    for (guint i = 0; i < diagnostics->len; i++)
        count += clew_diagnostics_get(diagnostics, i)->severity == severity;
    return count;
}

ClewDiagnostic *clew_diagnostics_find(const GPtrArray *diagnostics, const char *message) {
    for (guint i = 0; i < diagnostics->len; i++)
        if (g_str_equal(clew_diagnostics_get(diagnostics, i)->message, message))
            return diagnostics->pdata[i];
    return NULL;
}
