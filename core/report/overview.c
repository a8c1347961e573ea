/* The sections that sum a run up: the overview, the merged stacks and the profile. */
#include "overview/remarks.h"
#include "profile/profile.h"
#include "report/page.h"
#include "stacks/text.h"

enum { TEXT_BYTES = 100000, PICTURE_BYTES = 600000, MOST_PROFILE_ROWS = 60 };

static void add_remarks(ClewPage *page, const GPtrArray *remarks) {
    static const char *const moods[] = {
        [CLEW_MOOD_GOOD] = "good", [CLEW_MOOD_WARNING] = "warning", [CLEW_MOOD_ERROR] = "error"};
    for (guint i = 0; i < remarks->len && clew_page_has_room(page); i++) {
        const ClewRemark *remark = remarks->pdata[i];
        g_string_append_printf(page->html, "<li class=\"%s\">",
                               moods[remark->mood] ? moods[remark->mood] : "plain");
        clew_page_add(page, NULL, remark->text);
        if (remark->detail && remark->detail->len > 0)
            clew_page_add(page, "small", remark->detail->str);
        g_string_append(page->html, "</li>\n");
    }
}

void clew_report_overview(ClewPage *page, GPtrArray *findings) {
    const ClewInference *inference = page->wish->inference;
    g_autoptr(ClewSurvey) survey = clew_survey_new(page->history);
    g_autoptr(GPtrArray) model = inference ? clew_remarks_on_model(inference) : NULL;
    g_autoptr(GPtrArray) worst =
        clew_remarks_on_findings(page->history, (ClewChecks){findings, FALSE, TRUE}, inference);
    clew_page_begin_section(page, "Overview", TEXT_BYTES, PICTURE_BYTES);
    g_string_append(page->html, "<ul>\n");
    add_remarks(page, worst);
    add_remarks(page, survey->ending);
    add_remarks(page, survey->size);
    add_remarks(page, model && model->len > 0 ? model : survey->calls);
    add_remarks(page, survey->time);
    g_string_append(page->html, "</ul>\n");
    if (page->history->n_events > 0 || page->history->calls.count > 0)
        clew_page_add_timeline(page, NULL, "The run, with a row for each rank");
}

void clew_report_stacks(ClewPage *page) {
    g_autoptr(ClewStackSample) sample = clew_stack_sample_of_history(page->history);
    g_autoptr(ClewMergedStacks) merged = clew_stacks_merge(sample, FALSE);
    g_autofree char *text = clew_merged_stacks_text(merged, FALSE);
    clew_page_begin_section(page, "Stacks", TEXT_BYTES, 0);
    clew_page_add(page, "pre", text);
}

void clew_report_profile(ClewPage *page) {
    ClewProfileScope scope = clew_whole_run(page->history);
    scope.is_from_start = TRUE;
    g_autoptr(ClewProfile) profile = clew_profile_new_within(page->history, scope);
    ClewGrouping grouping;
    clew_grouping_parse("call,site", &grouping, NULL);
    g_auto(ClewProfileTable) table = clew_profile_tabulate(profile, &grouping, MOST_PROFILE_ROWS);
    guint width = table.headings->len;
    clew_page_begin_section(page, "Profile", TEXT_BYTES, 0);
    clew_page_add(page, "p", table.lead->str);
    if (width == 0)
        return;
    g_string_append(page->html, "<div class=\"table\"><table><tr>");
    for (guint i = 0; i < width; i++)
        clew_page_add(page, i < grouping.n_keys ? "th class=\"words\"" : "th",
                      table.headings->pdata[i]);
    guint row = 0;
    for (; row < table.cells->len / width && clew_page_has_room(page); row++) {
        g_string_append(page->html, "</tr>\n<tr>");
        for (guint i = 0; i < width; i++)
            clew_page_add_briefly(page,
                                  i == 0   ? "td class=\"words\""
                                  : i == 1 ? "td class=\"place\""
                                           : "td",
                                  table.cells->pdata[row * width + i]);
    }
    g_string_append(page->html, "</tr></table></div>\n");
    clew_page_add_remainder(page, table.n_rows - row, "row");
}
