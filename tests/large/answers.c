#include "answers.h"

#include "formats/bundle/bundle.h"
#include "formats/json-walk.h"

Run marathon(int n_ranks, const char *options, const char *scenario) {
    static char program[64];
    g_snprintf(program, sizeof program, "marathon %s", scenario);
    return (Run){NULL, n_ranks, options, program, "../large"};
}

char *marathon_line(const char *mark) {
    g_autofree char *line = marked_line("../../large/marathon.c", mark);
    return g_path_get_basename(line);
}

TestResult run_clew(const char *settings, const char *words) {
    g_autofree char *clew = program_path("../../app/clew");
    return run_shell("%s %s %s", settings, clew, words);
}

TestResult run_spread(int n_processes, const char *settings, const char *words) {
    g_autofree char *program = program_path("../../app/clew-mpi");
    return run_shell("%s mpiexec.mpich -n %d %s %s", settings, n_processes, program, words);
}

static const char *text_of(json_object *object, const char *key) {
    return json_object_get_string(json_object_object_get(object, key));
}

static json_object *parse(const char *json) {
    json_object *object = json_tokener_parse(json);
    g_assert_nonnull(object);
    return object;
}

char *list_faults(const char *json) {
    g_autoptr(json_object) report = parse(json);
    json_object *findings = json_object_object_get(report, "findings");
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < json_object_array_length(findings); i++) {
        json_object *finding = json_object_array_get_idx(findings, i);
        if (!g_str_equal(text_of(finding, "severity"), "note"))
            g_string_append_printf(text, "%s: %s\n", text_of(finding, "kind"),
                                   text_of(finding, "message"));
    }
    return g_string_free(text, FALSE);
}

static int compare_lines(gconstpointer a, gconstpointer b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *list_counts(const char *json) {
    g_autoptr(json_object) profile = parse(json);
    json_object *rows = json_object_object_get(profile, "rows");
    g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    g_assert_cmpuint(json_object_array_length(rows), >, 0);
    for (gsize i = 0; i < json_object_array_length(rows); i++) {
        json_object *row = json_object_array_get_idx(rows, i);
        g_ptr_array_add(lines, g_strjoin(" ", text_of(row, "call"), text_of(row, "location"),
                                         text_of(row, "count"), text_of(row, "bytes"), NULL));
    }
    g_ptr_array_sort(lines, compare_lines);
    return g_strjoinv("\n", (char **)lines->pdata);
}

double sum_column(const char *json, const char *column) {
    g_autoptr(json_object) profile = parse(json);
    json_object *rows = json_object_object_get(profile, "rows");
    double sum = 0;
    for (gsize i = 0; i < json_object_array_length(rows); i++)
        sum += json_object_get_double(
            json_object_object_get(json_object_array_get_idx(rows, i), column));
    return sum;
}

void assert_same_counts(TestResult one, TestResult other) {
    g_autofree char *expected = list_counts(one.out);
    g_autofree char *found = list_counts(other.out);
    g_assert_cmpstr(found, ==, expected);
}

guint assert_pairs_fit(const ClewHistory *history) {
    guint n_linked = 0;
    for (ClewEvent event = 0; event < history->n_events; event++) {
        if (clew_history_type(history, event) != CLEW_READ ||
            history->flags[event] & CLEW_FLAG_UNCERTAIN)
            continue;
        const ClewInstance *instance = clew_history_instance(history, event);
        ClewEvent send = instance ? instance->root : history->link[event];
        if (send == CLEW_NONE && clew_diagnostics_find(history->gaps, CLEW_GAP_OF_LIVE_RANKS))
            continue; /* its sender was read a moment earlier */
        g_assert_cmpuint(send, !=, CLEW_NONE);
        for (const ClewField *field = (ClewField[]){CLEW_FIELD_BYTES, CLEW_FIELD_TAG, 0}; *field;
             field++)
            g_assert_cmpint(clew_history_code(history, *field, send), ==,
                            clew_history_code(history, *field, event));
        n_linked++;
    }
    return n_linked;
}
