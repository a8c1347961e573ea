#include "exploring.h"

#include "formats/storage/folder.h"

void record_good(Run run) {
    run.folder = "../explore";
    g_autofree char *launch = launch_command(run);
    g_free(record_launch(launch, run.options ? run.options : "--yield", 0));
}

TestResult explore(const char *arguments, int status) {
    g_autofree char *all = g_strconcat("explore " BUNDLE " ", arguments, NULL);
    clew_bundle_remove(KEPT, NULL);
    return run_clew("", all, status);
}

json_object *explore_as_json(const char *arguments, int status) {
    g_autofree char *all = g_strconcat("--json ", arguments, NULL);
    g_auto(TestResult) result = explore(all, status);
    return find_event(result.out, "finished");
}

int number_at(json_object *object, const char *key) {
    return json_object_get_int(json_object_object_get(object, key));
}

char *line_of(const char *mark) {
    g_autofree char *path = marked_line("../../explore/programs/orders.c", mark);
    return g_path_get_basename(path);
}
