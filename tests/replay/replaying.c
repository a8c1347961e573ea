#include "replaying.h"

#include "formats/storage/folder.h"

#include <signal.h>

char *launch_image(void) {
    g_autofree char *program = program_path("../../data/examples/image");
    return g_strconcat("mpiexec.mpich -n 2 ", program, NULL);
}

char *own_launch_command(Run run) {
    run.folder = "../replay";
    return launch_command(run);
}

TestResult run_clew(const char *prefix, const char *arguments, int status) {
    g_autofree char *clew = test_build_path("app/clew");
    g_autofree char *quoted = g_shell_quote(clew);
    TestResult result = run_shell("%s %s %s", prefix, quoted, arguments);
    if (result.status != status)
        g_printerr("%s\n%s%s", arguments, result.out, result.err);
    g_assert_cmpint(result.status, ==, status);
    return result;
}

char *record_launch(const char *launch, const char *options, int status) {
    g_autofree char *arguments =
        g_strdup_printf("record -o " BUNDLE " --timeout 120 %s -- %s", options, launch);
    clew_bundle_remove(BUNDLE, NULL);
    g_auto(TestResult) result = run_clew("", arguments, status);
    return g_steal_pointer(&result.out);
}

char *record_own(Run run, int status) {
    g_autofree char *launch = own_launch_command(run);
    return record_launch(launch, run.options ? run.options : "--yield", status);
}

TestResult replay(const char *prefix, const char *arguments, int status) {
    g_autofree char *all = g_strconcat("replay " BUNDLE " --timeout 120 ", arguments, NULL);
    return run_clew(prefix, all, status);
}

const char *text_at(json_object *object, const char *key) {
    return json_object_get_string(json_object_object_get(object, key));
}

json_object *find_event(const char *output, const char *name) {
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    json_object *found = NULL;
    for (char **line = lines; line[0] && line[1]; line++) {
        g_autoptr(json_object) event = json_tokener_parse(*line);
        g_assert_nonnull(text_at(event, "event"));
        if (!found && g_str_equal(text_at(event, "event"), name))
            found = g_steal_pointer(&event);
    }
    if (!found)
        g_error("no event '%s' in:\n%s", name, output);
    return found;
}

char *list_halts(const char *output) {
    g_autoptr(json_object) event = find_event(output, "halted");
    json_object *ranks = json_object_object_get(event, "ranks");
    GString *list = g_string_new(NULL);
    for (gsize i = 0; i < json_object_array_length(ranks); i++) {
        json_object *rank = json_object_array_get_idx(ranks, i);
        g_string_append_printf(list, "%s%s%s", i ? " " : "", text_at(rank, "call"),
                               g_str_equal(text_at(rank, "midway"), "true") ? "+" : "");
    }
    return g_string_free(list, FALSE);
}

void assert_all_gone(const char *output, const char *event_name) {
    g_autoptr(json_object) event = find_event(output, event_name);
    json_object *ranks = json_object_object_get(event, "ranks");
    g_assert_cmpuint(json_object_array_length(ranks), >, 0);
    for (gsize i = 0; i < json_object_array_length(ranks); i++) {
        json_object *pid = json_object_object_get(json_object_array_get_idx(ranks, i), "pid");
        g_assert_cmpint(json_object_get_int(pid), >, 1);
        g_assert_cmpint(kill(json_object_get_int(pid), 0), ==, -1);
    }
}

gboolean skip_without_mpi(const char *mpi) {
    gboolean lacks = mpi && !g_getenv("CLEW_TEST_OPEN_MPI");
    if (lacks)
        g_test_skip("Open MPI is not installed");
    return lacks;
}
