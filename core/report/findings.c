#include "report/page.h"
#include "review/places.h"

enum { TEXT_BYTES = 400000, PICTURE_BYTES = 1500000, MOST_STACKS = 4, LINES_AROUND = 4 };

/* Source that was asked for is shown as it is, so this text is only escaped. */
static void add_lines(ClewPage *page, char **lines, guint32 wanted) {
    guint n_lines = g_strv_length(lines);
    ClewRedactor *redactor = g_steal_pointer(&page->redactor);
    g_string_append(page->html, "<pre class=\"source\">");
    for (guint32 line = wanted > LINES_AROUND ? wanted - LINES_AROUND : 1;
         line <= MIN(n_lines, wanted + LINES_AROUND); line++) {
        g_autofree char *numbered = g_strdup_printf("%5u  %s", line, lines[line - 1]);
        clew_page_add_briefly(page, line == wanted ? "mark" : NULL, numbered);
        g_string_append_c(page->html, '\n');
    }
    g_string_append(page->html, "</pre>\n");
    page->redactor = redactor;
}

static void add_source(ClewPage *page, ClewSourceFinder *finder, const ClewDiagnostic *finding) {
    g_autoptr(GArray) sites = clew_frames_of_sites(finding);
    const ClewStackFrame *site = sites->len ? &g_array_index(sites, ClewStackFrame, 0) : NULL;
    if (!site || !site->file)
        return;
    g_auto(ClewSourceFile) file = clew_source_finder_open(finder, site);
    if (file.text) {
        g_autofree char *text =
            g_strndup(g_bytes_get_data(file.text, NULL), g_bytes_get_size(file.text));
        g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
        add_lines(page, lines, site->line);
    }
    if (file.problem)
        clew_page_add_briefly(page, "p class=\"dim\"", file.problem);
}

static void add_stacks(ClewPage *page, const ClewDiagnostic *finding) {
    g_autoptr(GString) chief = g_string_new(NULL);
    g_autoptr(GString) others = g_string_new(NULL);
    for (guint i = 0; i < MIN(finding->stacks->len, MOST_STACKS); i++)
        clew_append_rank_stack(i == 0 ? chief : others,
                               &g_array_index(finding->stacks, ClewRankStack, i), "");
    if (chief->len > 0)
        clew_page_add(page, "pre", chief->str);
    if (others->len == 0)
        return;
    g_string_append(page->html, "<details><summary>Other stacks</summary>");
    clew_page_add(page, "pre", others->str);
    g_string_append(page->html, "</details>\n");
}

/* The cases of a whole run would leave nothing to see of any. */
static void add_first_case(ClewPage *page, const ClewDiagnostic *finding) {
    guint64 count = MAX(finding->count, 1);
    g_autoptr(GArray) rows = g_array_copy(finding->events);
    g_array_set_size(rows, MIN(rows->len, MAX((guint)((rows->len + count - 1) / count), 2)));
    if (rows->len > 0)
        clew_page_add_timeline(
            page, rows, count > 1 ? "The timeline round the first case" : "The timeline round it");
}

static void add_finding(ClewPage *page, ClewSourceFinder *finder, const ClewDiagnostic *finding) {
    const char *severity = clew_severity_name(finding->severity);
    g_string_append_printf(page->html, "<article class=\"%s\"><h3><span>%s:</span> %s ", severity,
                           severity, clew_diagnostic_title(finding));
    clew_page_add_briefly(page, "small", clew_quark_text(clew_diagnostic_site(finding)));
    g_string_append(page->html, "</h3>\n");
    clew_page_add_sentences(page, finding->message);
    gboolean is_folded =
        finding->severity == CLEW_SEVERITY_NOTE && finding->sites->len + finding->events->len > 0;
    g_string_append(page->html, is_folded ? "<details><summary>Where</summary>" : "");
    if (finder)
        add_source(page, finder, finding);
    add_stacks(page, finding);
    add_first_case(page, finding);
    g_string_append(page->html, is_folded ? "</details></article>\n" : "</article>\n");
}

gboolean clew_report_findings(ClewPage *page, const GPtrArray *findings, GError **error) {
    g_autoptr(ClewSourceFinder) finder =
        page->wish->privacy & CLEW_WITH_SOURCE ? clew_source_finder_new(page->history, NULL) : NULL;
    clew_page_begin_section(page, "Findings", TEXT_BYTES, PICTURE_BYTES);
    if (findings->len == 0)
        clew_page_add(page, "p class=\"good\"", "The checks found nothing.");
    guint i = 0;
    for (; i < findings->len && clew_page_has_room(page); i++) {
        if (!clew_progress_step(page->progress, "Drawing", (double)i / findings->len, error))
            return FALSE;
        add_finding(page, finder, findings->pdata[i]);
    }
    clew_page_add_remainder(page, findings->len - i, "finding");
    return TRUE;
}
