/* Findings as the lines that editors and build logs know from compilers. */
#include "history/describe.h"
#include "review/places.h"
#include "review/review.h"
#include "source/frames.h"

#include <string.h>

typedef struct {
    GString *out;
    ClewSourceFinder *finder;
    const char *trace;
} Writer;

/* No text from the trace can begin a line of its own. `frame` may be NULL. */
static void add_line(const Writer *writer, const ClewStackFrame *frame, const char *severity,
                     const char *text) {
    gsize start = writer->out->len;
    g_autofree char *path = frame && frame->file ? clew_path_to_show(writer->finder, frame) : NULL;
    if (path)
        g_string_append_printf(writer->out, "%s:%u: %s: %s", path, frame->line, severity, text);
    else
        g_string_append_printf(writer->out, "%s: %s: %s", writer->trace, severity, text);
    g_strdelimit(writer->out->str + start, "\n", ' ');
    g_string_append_c(writer->out, '\n');
}

static void add_callers(const Writer *writer, const ClewRankStack *stack, GHashTable *shown) {
    g_autoptr(GArray) frames = clew_frames_of_stack(stack);
    for (guint i = clew_frames_find_own(frames); i < frames->len; i++) {
        const ClewStackFrame *frame = &g_array_index(frames, ClewStackFrame, i);
        if (!frame->file || !g_hash_table_add(shown, GUINT_TO_POINTER(frame->place)))
            continue;
        g_autofree char *text = g_strconcat(
            "called from ", frame->function ? clew_quark_text(frame->function) : "here", NULL);
        add_line(writer, frame, "note", text);
    }
}

static void add_finding(const Writer *writer, const ClewDiagnostic *finding) {
    g_autoptr(GArray) sites = clew_frames_of_sites(finding);
    g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);
    const ClewStackFrame *first = sites->len ? &g_array_index(sites, ClewStackFrame, 0) : NULL;
    g_autofree char *text =
        g_strdup_printf("%s [%s]", finding->message, clew_diagnostic_name(finding));
    add_line(writer, first, clew_severity_name(finding->severity), text);
    g_string_append(writer->out, finding->explanation ? finding->explanation : "");
    if (finding->severity == CLEW_SEVERITY_NOTE)
        return;
    g_hash_table_add(shown, GUINT_TO_POINTER(clew_diagnostic_site(finding)));
    if (finding->stacks->len > 0)
        add_callers(writer, &g_array_index(finding->stacks, ClewRankStack, 0), shown);
    for (guint i = 1; i < sites->len; i++) {
        const ClewStackFrame *site = &g_array_index(sites, ClewStackFrame, i);
        if (site->file && g_hash_table_add(shown, GUINT_TO_POINTER(site->place)))
            add_line(writer, site, "note", "this line has a part in it too");
    }
}

char *clew_review_as_gcc(const ClewReview *review) {
    g_autoptr(ClewSourceFinder) finder = clew_source_finder_new_for_path(review->trace);
    Writer writer = {g_string_new(NULL), finder, review->trace};
    for (guint i = 0; i < review->findings->len; i++)
        add_finding(&writer, review->findings->pdata[i]);
    for (guint i = 0; review->suppressions && i < review->suppressions->len; i++) {
        const ClewSuppression *entry = review->suppressions->pdata[i];
        g_autofree char *outcome = clew_suppression_outcome(entry);
        g_string_append_printf(writer.out, "%s:%u: note: %s\n", entry->file, entry->line, outcome);
    }
    return g_string_free(writer.out, FALSE);
}
