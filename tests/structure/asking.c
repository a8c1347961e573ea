#include "asking.h"

#include "formats/formats.h"

ClewHistory *open_trace(const char *path) {
    g_autoptr(GError) error = NULL;
    ClewHistory *history = clew_history_open(path, NULL, &error);
    g_assert_no_error(error);
    return history;
}

char *ask(const ClewHistory *history, const char *statements) {
    g_autoptr(GRegex) skipped =
        g_regex_new("^(  |Match succeeded|Found ).*\n", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *printed = test_query_history(history, statements);
    g_autofree char *kept = g_regex_replace_literal(skipped, printed, -1, 0, "", 0, NULL);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(kept), "\n", -1);
    return g_strjoinv(" | ", lines);
}

double ask_number(const ClewHistory *history, const char *formula) {
    g_autofree char *statement = g_strconcat("print ", formula, NULL);
    g_autofree char *answer = ask(history, statement);
    ClewValue number = clew_value_parse_number(answer);
    if (number.kind == CLEW_NIL)
        g_error("%s gives %s", formula, answer);
    return clew_value_to_real(number);
}
