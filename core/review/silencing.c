/* Holds findings against suppressions, and writes suppressions for findings. */
#include "review/places.h"
#include "review/suppressions.h"

#include <string.h>

enum { MOST_WRITTEN_FRAMES = 12 };

static const ClewStackFrame *frame_at(const GArray *frames, guint i) {
    return &g_array_index(frames, ClewStackFrame, i);
}

/* The frames of each case that is folded into the finding. Without stacks, those of its site. */
static GPtrArray *list_cases(const ClewDiagnostic *finding) {
    GPtrArray *cases = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < finding->stacks->len; i++) {
        const ClewRankStack *stack = &g_array_index(finding->stacks, ClewRankStack, i);
        if (i == 0 || stack->is_further_case)
            g_ptr_array_add(cases, clew_frames_of_stack(stack));
    }
    if (cases->len == 0) {
        GArray *sites = clew_frames_of_sites(finding);
        g_ptr_array_add(cases, g_array_set_size(sites, MIN(sites->len, 1)));
    }
    return cases;
}

static gboolean has_name(GPatternSpec *pattern, ClewQuark name) {
    return g_pattern_spec_match_string(pattern, name ? clew_quark_text(name) : "???");
}

/* A pack knows only the names of its modules. */
static gboolean is_in_module(GPatternSpec *pattern, const ClewStackFrame *frame) {
    g_autofree char *name =
        g_path_get_basename(frame->module ? clew_quark_text(frame->module) : "");
    g_autofree char *rooted = g_strconcat("/", name, NULL);
    return has_name(pattern, frame->module) ||
           (frame->module && (g_pattern_spec_match_string(pattern, name) ||
                              g_pattern_spec_match_string(pattern, rooted)));
}

static gboolean fits(const ClewFramePattern *pattern, const ClewStackFrame *frame) {
    if (pattern->test == CLEW_FRAME_FUNCTION)
        return has_name(pattern->name, frame->function);
    if (pattern->test == CLEW_FRAME_MODULE)
        return is_in_module(pattern->name, frame);
    return frame->file && has_name(pattern->name, frame->file) &&
           (pattern->line == 0 || pattern->line == frame->line);
}

/* The frames beyond the last pattern do not matter. After a miss, the latest "..." takes one more.
 */
static gboolean fit_from(const GArray *patterns, const GArray *frames, guint next) {
    guint resumed = 0;
    guint skipped_to = 0;
    for (guint i = 0; i < patterns->len;) {
        const ClewFramePattern *pattern = &g_array_index(patterns, ClewFramePattern, i++);
        if (pattern->test == CLEW_FRAME_ANY_NUMBER) {
            resumed = i;
            skipped_to = next;
        } else if (next >= frames->len || !fits(pattern, frame_at(frames, next++))) {
            if (resumed == 0 || ++skipped_to >= frames->len)
                return FALSE;
            i = resumed;
            next = skipped_to;
        }
    }
    return TRUE;
}

/* An entry may begin at any frame up to the program's own innermost. */
static gboolean matches(ClewSuppression *entry, const GArray *frames) {
    gboolean is_beyond = FALSE;
    for (guint first = 0; first < MAX(frames->len, 1); first++) {
        if (fit_from(entry->frames, frames, first)) {
            entry->would_match_later |= is_beyond;
            return !is_beyond;
        }
        is_beyond |= first < frames->len && frame_at(frames, first)->owner == CLEW_CODE_PROGRAM;
    }
    return FALSE;
}

static ClewSuppression *find_entry(GPtrArray *suppressions, ClewDiagnosticKind kind,
                                   const GArray *frames) {
    ClewSuppression *first = NULL;
    for (guint i = 0; i < suppressions->len; i++) {
        ClewSuppression *entry = suppressions->pdata[i];
        if (entry->kinds >> kind & 1 && matches(entry, frames)) {
            entry->has_matched = TRUE;
            first = first ? first : entry;
        }
    }
    return first;
}

/* A known case must not hide a new one that is folded into the same finding. */
static gboolean silence(const ClewDiagnostic *finding, GPtrArray *suppressions) {
    g_autoptr(GPtrArray) cases = list_cases(finding);
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (guint i = 0; i < cases->len; i++)
        g_ptr_array_add(entries, find_entry(suppressions, finding->kind, cases->pdata[i]));
    if (g_ptr_array_find(entries, NULL, NULL))
        return FALSE;
    ((ClewSuppression *)entries->pdata[0])->n_silenced++;
    return TRUE;
}

guint clew_silence(GPtrArray *findings, GPtrArray *suppressions) {
    guint n_before = findings->len;
    for (guint i = n_before; suppressions->len > 0 && i-- > 0;)
        if (silence(findings->pdata[i], suppressions))
            g_ptr_array_remove_index(findings, i);
    return n_before - findings->len;
}

/* Routines outlive the edits that move lines. */
static void append_frame(GString *out, const ClewStackFrame *frame) {
    g_autofree char *module =
        g_path_get_basename(frame->module ? clew_quark_text(frame->module) : "");
    if (frame->function)
        g_string_append_printf(out, "   fun:%s\n", clew_quark_text(frame->function));
    else if (frame->file)
        g_string_append_printf(out, "   src:%s:%u\n", clew_quark_text(frame->file), frame->line);
    else if (frame->module)
        g_string_append_printf(out, "   obj:*/%s\n", module);
    else
        g_string_append(out, "   fun:*\n");
}

/* The runtime's frames around a crash differ from machine to machine. */
static char *write_body(const ClewDiagnostic *finding, const GArray *frames) {
    GString *out = g_string_new(NULL);
    g_string_printf(out, "   Clew:%s\n", clew_diagnostic_name(finding));
    gboolean is_skipping = FALSE;
    for (guint i = 0, n_written = 0; i < frames->len && n_written < MOST_WRITTEN_FRAMES; i++) {
        const ClewStackFrame *frame = frame_at(frames, i);
        gboolean is_call = frame->function && frame->function == frame->place &&
                           clew_function_of_call(frame->function)->name;
        if (frame->owner == CLEW_CODE_RUNTIME && !is_call) {
            is_skipping = n_written > 0;
            continue;
        }
        append_frame(g_string_append(out, is_skipping ? "   ...\n" : ""), frame);
        is_skipping = FALSE;
        n_written++;
    }
    return g_string_free(out, FALSE);
}

char *clew_suppressions_for(const GPtrArray *findings, ClewSeverity mildest, guint *n_entries) {
    g_autoptr(GHashTable) bodies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < findings->len; i++) {
        const ClewDiagnostic *finding = findings->pdata[i];
        ClewQuark site = clew_diagnostic_site(finding);
        g_autoptr(GPtrArray) cases = list_cases(finding);
        for (guint k = 0; finding->severity <= mildest && k < cases->len; k++) {
            char *body = write_body(finding, cases->pdata[k]);
            if (g_hash_table_add(bodies, body))
                g_string_append_printf(out, "{\n   %s%s%s\n%s}\n", clew_diagnostic_name(finding),
                                       site ? " at " : "", site ? clew_quark_text(site) : "", body);
        }
    }
    *n_entries = g_hash_table_size(bodies);
    return g_string_free(out, FALSE);
}
