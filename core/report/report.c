#include "report/report.h"

#include "base/io/draft.h"
#include "base/layout.h"
#include "check/check.h"
#include "export/redaction/program-name.h"
#include "report/page.h"
#include "report/report-resources.h"

/* Whatever a text may be taken for, the page runs nothing and fetches nothing. */
#define HEAD                                                                                       \
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"                      \
    "<meta http-equiv=\"Content-Security-Policy\" "                                                \
    "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n"                  \
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"

static void add_head(ClewPage *page) {
    g_autoptr(GBytes) style =
        g_resource_lookup_data(clew_report_get_resource(), "/org/clew/report/style.css",
                               G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    g_autofree char *program = clew_find_program_name(page->history);
    g_autofree char *trace = g_filename_display_basename(page->history->path);
    g_autofree char *title =
        program ? g_strdup_printf("%s, as recorded in %s", program, trace) : g_strdup(trace);
    g_string_append(page->html, HEAD);
    clew_page_add_briefly(page, "title", title);
    g_string_append_printf(page->html, "\n<style>\n%s</style>\n</head>\n<body>\n",
                           (const char *)g_bytes_get_data(style, NULL));
    clew_page_add_briefly(page, "h1", title);
    if (page->wish->privacy & CLEW_WITH_COMMAND && page->history->command)
        clew_page_add(page, "pre", page->history->command);
}

static void add_foot(ClewPage *page) {
    static const struct {
        ClewPrivacy bit;
        const char *words;
    } parts[] = {{CLEW_WITH_SOURCE, "source lines"},
                 {CLEW_WITH_COMMAND, "the command, hosts and folders"},
                 {CLEW_WITH_DATA, "the program's data"}};
    const char *lead = " Left out: ";
    g_string_append(page->html, "</main>\n<footer>Written by Clew " CLEW_VERSION ".");
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (page->wish->privacy & parts[i].bit)
            continue;
        g_string_append_printf(page->html, "%s%s", lead, parts[i].words);
        lead = "; ";
    }
    g_string_append_printf(page->html, "%s</footer>\n</body>\n</html>\n", *lead == ';' ? "." : "");
}

static gboolean fill(ClewPage *page, GError **error) {
    g_autoptr(GPtrArray) findings = clew_check(page->history, page->progress, error);
    if (!findings)
        return FALSE;
    add_head(page);
    gssize after_head = (gssize)page->html->len;
    clew_report_overview(page, findings);
    if (!clew_report_findings(page, findings, error))
        return FALSE;
    clew_report_stacks(page);
    clew_report_profile(page);
    clew_report_script(page);
    add_foot(page);
    g_string_insert(page->html, after_head,
                    g_string_append(page->contents, "</nav>\n<main>\n")->str);
    return clew_progress_step(page->progress, "Writing", 1, error);
}

gboolean clew_report_write(const ClewReportWish *wish, const char *path,
                           const ClewProgress *progress, GError **error) {
    const ClewHistory *history = wish->state->history;
    g_autoptr(GString) html = g_string_new(NULL);
    g_autoptr(GString) contents = g_string_new("\n<nav>");
    g_autoptr(ClewRedactor) redactor =
        wish->privacy & CLEW_WITH_COMMAND ? NULL : clew_redactor_new(history);
    ClewPage page = {wish, history, html, contents, redactor, .progress = progress};
    gboolean is_filled = fill(&page, error);
    g_clear_pointer(&page.timeline, clew_timeline_unref);
    return is_filled && clew_file_write(path, html->str, html->len, error);
}
