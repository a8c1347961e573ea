/* Feeds each harness the inputs that once broke its parser, from findings/NAME. */
#include "harness.h"
#include "support.h"

#include "base/io/files.h"

typedef struct {
    const Harness *harness;
    char *path;
} Finding;

static void free_finding(gpointer finding) {
    g_free(((Finding *)finding)->path);
    g_free(finding);
}

static void test_finding(gconstpointer data) {
    const Finding *finding = data;
    g_autofree char *bytes = NULL;
    gsize size;
    g_assert_true(g_file_get_contents(finding->path, &bytes, &size, NULL));
    finding->harness->feed((const guint8 *)bytes, size);
}

static void test_nothing(gconstpointer harness) {
    ((const Harness *)harness)->feed((const guint8 *)"", 0);
}

static void add_tests(const Harness *harness, const char *findings) {
    g_autofree char *folder = g_build_filename(findings, harness->name, NULL);
    g_autofree char *empty = g_strdup_printf("/findings/%s/empty", harness->name);
    g_autoptr(GPtrArray) files = clew_list_folder(folder);
    g_test_add_data_func(empty, harness, test_nothing);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *name = g_build_filename("/findings", harness->name, files->pdata[i], NULL);
        Finding finding = {harness, g_build_filename(folder, files->pdata[i], NULL)};
        g_test_add_data_func_full(name, g_memdup2(&finding, sizeof finding), test_finding,
                                  free_finding);
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_autofree char *findings = test_source_path("tests/fuzz/findings");
    g_assert_true(g_file_test(findings, G_FILE_TEST_IS_DIR));
    for (const Harness *harness = harnesses; harness->name; harness++)
        add_tests(harness, findings);
    return test_run();
}
