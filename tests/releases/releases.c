/* What was stored or written with a release keeps working. Each release has a folder of the files
 * that it made, which are never changed. A line of its answers.jsonl has a `command` that is run
 * there, its `status`, and the `objects` or `words` that it prints. Later releases may add to
 * those. */
#include "base/io/files.h"
#include "support.h"

#include <glib/gstdio.h>

static gboolean holds(json_object *found, json_object *promised);

static gboolean holds_members(json_object *found, json_object *promised) {
    json_object_object_foreach(promised, key, value) {
        json_object *member;
        if (!json_object_object_get_ex(found, key, &member) || !holds(member, value))
            return FALSE;
    }
    return TRUE;
}

static gboolean holds_elements(json_object *found, json_object *promised) {
    gsize length = json_object_array_length(promised);
    if (!json_object_is_type(found, json_type_array) || json_object_array_length(found) != length)
        return FALSE;
    for (gsize i = 0; i < length; i++)
        if (!holds(json_object_array_get_idx(found, i), json_object_array_get_idx(promised, i)))
            return FALSE;
    return TRUE;
}

/* The same, except that an object may have gained keys. */
static gboolean holds(json_object *found, json_object *promised) {
    if (json_object_is_type(promised, json_type_object))
        return holds_members(found, promised);
    if (json_object_is_type(promised, json_type_array))
        return holds_elements(found, promised);
    return json_object_equal(found, promised);
}

static void assert_objects(const char *printed, json_object *promised) {
    json_tokener *tokener = json_tokener_new();
    for (gsize i = 0; i < json_object_array_length(promised); i++) {
        json_object *found = json_tokener_parse_ex(tokener, printed, -1);
        json_object *wanted = json_object_array_get_idx(promised, i);
        if (!holds(found, wanted))
            g_assert_cmpstr(json_object_to_json_string(found), ==,
                            json_object_to_json_string(wanted));
        printed += json_tokener_get_parse_end(tokener);
        json_object_put(found);
    }
    json_tokener_free(tokener);
}

static void assert_words(const char *printed, const char *promised) {
    g_auto(GStrv) found = g_strsplit_set(printed, " ,=[]\n", -1);
    g_auto(GStrv) words = g_strsplit(promised, " ", -1);
    for (char **word = words; *word; word++)
        if (!g_strv_contains((const char *const *)found, *word))
            g_error("'%s' is gone from:\n%s", *word, printed);
}

static void assert_answer(const char *line) {
    json_object *answer = json_tokener_parse(line);
    json_object *objects = json_object_object_get(answer, "objects");
    const char *command = json_object_get_string(json_object_object_get(answer, "command"));
    g_auto(GStrv) arguments = NULL;
    g_test_message("clew %s", command);
    g_assert_true(g_shell_parse_argv(command, NULL, &arguments, NULL));
    g_auto(TestResult) result = test_spawn_clew((const char *const *)arguments, "");
    g_assert_cmpint(result.status, ==,
                    json_object_get_int(json_object_object_get(answer, "status")));
    if (objects)
        assert_objects(result.out, objects);
    else
        assert_words(result.out, json_object_get_string(json_object_object_get(answer, "words")));
    json_object_put(answer);
}

static void test_answers(gconstpointer folder) {
    g_autofree char *scratch = g_get_current_dir();
    g_assert_no_errno(g_chdir(folder));
    g_autofree char *text = test_read_file("answers.jsonl");
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    g_assert_nonnull(lines[0]);
    for (char **line = lines; *line; line++)
        assert_answer(*line);
    g_assert_no_errno(g_chdir(scratch));
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_autofree char *root = test_source_path("tests/releases");
    g_autoptr(GPtrArray) names = clew_list_folder(root);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_strconcat("/releases/", name, NULL);
        if (g_ascii_isdigit(*name))
            g_test_add_data_func_full(path, g_build_filename(root, name, NULL), test_answers,
                                      g_free);
    }
    return test_run();
}
