/* What a script has made of the run: its matches and its plots. */
#include "plot/draw.h"
#include "report/page.h"
#include "view/figure-export.h"

enum { TEXT_BYTES = 300000, PICTURE_BYTES = 1300000, MOST_MATCHES = 4, MOST_PLOTS = 24 };

static void add_plot(ClewPage *page, const ClewShownPlot *shown) {
    const ClewPlot *plot = shown->plot;
    if (clew_page_withholds(page, plot->statement->expr->name.text)) {
        g_autofree char *text =
            g_strdup_printf("%s is left out, since it shows data.", plot->title);
        clew_page_add_briefly(page, "p class=\"dim\"", text);
        return;
    }
    g_autoptr(ClewFigure) figure = clew_figure_new(plot, shown->style);
    ClewSharedFigure shared = {figure, NULL, page->wish->privacy};
    clew_page_add_picture(page,
                          (ClewImage){clew_shared_figure_draw, &shared, CLEW_FIGURE_WIDTH,
                                      CLEW_FIGURE_HEIGHT, CLEW_ZOOMED_OUT},
                          plot->title);
}

static void add_match(ClewPage *page, const ClewMatch *match) {
    gboolean has_failed = match->status != CLEW_MATCH_SUCCEEDED;
    clew_page_add_briefly(page, "h3", clew_quark_text(clew_tree_name(match->tree, 0)));
    if (match->verdict && match->verdict->len > 0)
        clew_page_add(page, has_failed ? "p class=\"error\"" : "p class=\"good\"",
                      match->verdict->str);
    if (has_failed && match->evidence && match->evidence->len > 0)
        clew_page_add_timeline(page, match->evidence, "The timeline where it fails");
    clew_report_sheet(page, match);
}

/* A ready-made tree counts only if the script has done something with it. */
static gboolean is_used(const ClewState *state, const ClewMatch *match) {
    for (guint i = 0; i < state->sheet->formulas->len; i++)
        if (((const ClewFormula *)state->sheet->formulas->pdata[i])->tree == match->tree)
            return TRUE;
    return match->statement != NULL;
}

void clew_report_script(ClewPage *page) {
    const ClewState *state = page->wish->state;
    const ClewTranscript *transcript = page->wish->transcript;
    if (transcript->script->len == 0)
        return;
    clew_page_begin_section(page, "Script", TEXT_BYTES, PICTURE_BYTES);
    g_string_append(page->html, "<details><summary>Its text</summary>");
    clew_page_add(page, "pre", transcript->script->str);
    g_string_append(page->html, "</details>\n");
    if (transcript->failures->len > 0) {
        clew_page_add(page, "p class=\"error\"", "These assertions do not hold:");
        clew_page_add(page, "pre", transcript->failures->str);
    }
    for (guint i = 0; i < MIN(state->plots->len, MOST_PLOTS); i++)
        add_plot(page, &g_array_index(state->plots, ClewShownPlot, i));
    clew_page_add_remainder(page, state->plots->len - MIN(state->plots->len, MOST_PLOTS), "plot");
    guint n_used = 0;
    guint n_shown = 0;
    for (guint i = state->matches->len; i-- > 0;) {
        if (!is_used(state, state->matches->pdata[i]) || n_used++ >= MOST_MATCHES ||
            !clew_page_has_room(page))
            continue;
        add_match(page, state->matches->pdata[i]);
        n_shown++;
    }
    clew_page_add_remainder(page, n_used - n_shown, "sheet");
}
