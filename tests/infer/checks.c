#include "checks.h"

#include "support.h"

static void assert_runs(const char *script, const char *sheet, const ClewHistory *history) {
    g_autofree char *all = g_strconcat(script, sheet, "print count(leaf)\n", NULL);
    g_autofree char *out = test_query_history(history, all);
    g_autofree char *count = g_strdup_printf("\n%u\n", history->n_events);
    if (!g_str_has_prefix(out, "Match succeeded.\n") || !g_str_has_suffix(out, count))
        g_error("%s\n%s", all, out);
}

void assert_script_matches(const char *script, const ClewHistory *history) {
    assert_runs(script, "", history);
}

ClewInference *infer_and_check(const ClewHistory *history) {
    g_autoptr(GError) error = NULL;
    ClewInference *inference = clew_infer(history, NULL, &error);
    g_assert_no_error(error);
    g_assert_true(g_str_has_suffix(inference->script, " END\n"));
    assert_runs(inference->script, inference->sheet, history);
    return inference;
}

guint count_statements(const char *script) {
    g_auto(GStrv) lines = g_strsplit(script, "\n", -1);
    guint count = 0;
    for (guint i = 0; lines[i]; i++)
        count += g_ascii_isalpha(lines[i][0]) ? 1 : 0;
    return count;
}
