#include "diagnostics/render.h"

#include "history/describe.h"

enum { MOST_LINES = 10, SMALLEST_GROUP = 3 };

/* How many frames lie within the library routine that the program called. */
static guint count_library_frames(const GArray *frames) {
    for (guint i = 0; i < frames->len; i++)
        if (g_array_index(frames, ClewStackFrame, i).owner == CLEW_CODE_PROGRAM)
            return MAX(i, 1) - 1;
    return 0;
}

/* Without the runtime's frames that started the program. */
static guint count_shown_frames(const GArray *frames) {
    guint n = frames->len;
    while (n > 0 && g_array_index(frames, ClewStackFrame, n - 1).owner == CLEW_CODE_RUNTIME)
        n--;
    return n > 0 ? n : frames->len;
}

/* A deep stack keeps both its ends. */
static void append_frames(GString *out, const GArray *frames, guint first, const char *indent) {
    enum { MOST_FRAMES = 40, N_OUTERMOST = 8 };
    guint end = count_shown_frames(frames);
    for (guint i = first; i < end; i++) {
        if (end - first > MOST_FRAMES && i - first == MOST_FRAMES - N_OUTERMOST - 1) {
            g_string_append_printf(out, "%s... %u more frames\n", indent, end - N_OUTERMOST - i);
            i = end - N_OUTERMOST;
        }
        clew_append_frame(g_string_append(out, indent), &g_array_index(frames, ClewStackFrame, i));
        g_string_append_c(out, '\n');
    }
}

void clew_append_rank_stack(GString *out, const ClewRankStack *stack, const char *indent) {
    g_autofree char *deeper = g_strconcat(indent, "  ", NULL);
    g_string_append_printf(out, "%sThe stack of ", indent);
    if (stack->call)
        g_string_append_printf(out, "%s on ", clew_quark_text(stack->call));
    clew_describe_ranks(out, "rank", stack->ranks);
    append_frames(g_string_append(out, ":\n"), stack->frames,
                  stack->call ? count_library_frames(stack->frames) : 0, deeper);
}

/* A stack of one frame would only repeat the message. A buffer is misused between two calls. */
void clew_diagnostic_append_stack(GString *out, const ClewDiagnostic *diagnostic,
                                  const char *indent) {
    gboolean has_two = diagnostic->kind >= CLEW_FINDING_BUFFER_LIFETIME &&
                       diagnostic->kind <= CLEW_FINDING_BUFFER_MODIFIED;
    guint n = diagnostic->severity == CLEW_SEVERITY_NOTE ? 0 : has_two ? 2 : 1;
    for (guint i = 0; i < MIN(n, diagnostic->stacks->len); i++) {
        const ClewRankStack *stack = &g_array_index(diagnostic->stacks, ClewRankStack, i);
        if (count_shown_frames(stack->frames) >= 2)
            clew_append_rank_stack(out, stack, indent);
    }
}

/* Each sentence has a line of its own, so that it can be searched for. */
char *clew_diagnostic_text(const ClewDiagnostic *diagnostic) {
    g_autoptr(GString) sentences = g_string_new(diagnostic->message);
    GString *out = g_string_new(NULL);
    g_string_replace(sentences, ". ", ".\n  ", 0);
    g_string_printf(out, "%s: %s\n  %s\n", clew_severity_name(diagnostic->severity),
                    clew_diagnostic_name(diagnostic), sentences->str);
    g_string_append(out, diagnostic->explanation ? diagnostic->explanation : "");
    clew_diagnostic_append_stack(out, diagnostic, "  ");
    return g_string_free(out, FALSE);
}

void clew_diagnostic_append_place(GString *out, const ClewDiagnostic *diagnostic,
                                  const char *lead) {
    if (diagnostic->phase)
        g_string_append_printf(out, "%s%s", lead, diagnostic->phase);
    clew_describe_site(out, ", at ", diagnostic->location);
}

const char *clew_diagnostic_expected(const ClewDiagnostic *departure) {
    return departure->expected ? departure->expected : "the end of the run";
}

static gboolean wait_alike(const ClewDiagnostic *a, const ClewDiagnostic *b) {
    return a->kind == CLEW_DEPARTURE_BLOCKED && b->kind == a->kind && a->location == b->location &&
           g_strcmp0(a->phase, b->phase) == 0;
}

/* Ranks that wait in one place share a line. Marks those that it has told of. */
static void append_line(GString *out, const GPtrArray *diagnostics, guint from, gboolean *is_told) {
    const ClewDiagnostic *first = diagnostics->pdata[from];
    const char *call = first->expected;
    g_autoptr(GArray) ranks = clew_ids_new();
    for (guint i = from; i < diagnostics->len; i++) {
        const ClewDiagnostic *other = diagnostics->pdata[i];
        if (!wait_alike(first, other))
            continue;
        clew_ids_add(ranks, clew_diagnostic_rank(other));
        call = g_strcmp0(call, other->expected) == 0 ? call : NULL;
    }
    is_told[from] = TRUE;
    if (ranks->len < SMALLEST_GROUP) {
        g_string_append_printf(out, "%s\n", first->message);
        return;
    }
    for (guint i = from; i < diagnostics->len; i++)
        is_told[i] |= wait_alike(first, diagnostics->pdata[i]);
    clew_describe_ranks(out, "Rank", ranks);
    g_string_append_printf(out, " are blocked%s%s", call ? " in " : "", call ? call : "");
    clew_diagnostic_append_place(out, first, " in ");
    g_string_append(out, ".\n");
}

void clew_diagnostics_append_lines(GString *out, const GPtrArray *diagnostics, guint from,
                                   const char *indent) {
    g_autoptr(GArray) untold = clew_ids_new();
    g_autofree gboolean *is_told = g_new0(gboolean, diagnostics->len + 1);
    for (guint i = from, n_lines = 0; i < diagnostics->len; i++) {
        if (!is_told[i] && n_lines++ < MOST_LINES)
            append_line(g_string_append(out, indent), diagnostics, i, is_told);
        if (!is_told[i])
            clew_ids_add(untold, clew_diagnostic_rank(diagnostics->pdata[i]));
    }
    if (untold->len == 0)
        return;
    g_string_append_printf(out, "%sAnd %u more, on ", indent, untold->len);
    clew_describe_ranks(out, "rank", untold);
    g_string_append(out, ".\n");
}
