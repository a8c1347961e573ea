/* The public library, through its header and its shared object alone. */
#include "base/text.h"
#include "support.h"

#include <cairo.h>
#include <libclew.h>

static const char table[] = "pid,type,peer,bytes,site\n"
                            "0,W,1,8,a.c:1\n0,R,2,32,a.c:2\n"
                            "1,W,2,16,a.c:1\n1,R,0,8,a.c:2\n"
                            "2,W,0,32,a.c:1\n2,R,1,16,a.c:2\n";
static const char script[] = "pch step = out: W R onall PROCS\n"
                             "match run = step\n"
                             "with run foreach proc compute size = bytes(out)\n"
                             "with run show size(proc) wrt proc\n";
enum { FIRST_PROC = 2, SECOND_PROC = 5 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LibclewSession, libclew_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LibclewTree, libclew_tree_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LibclewPlot, libclew_plot_free)

static LibclewSession *open_ring(unsigned flags) {
    char *error = (char *)"not set";
    LibclewSession *session = libclew_open("ring.csv", flags, &error);
    g_assert_null(error);
    g_assert_cmpint(libclew_run(session, script, NULL, NULL), ==, LIBCLEW_FINE);
    return session;
}

#define assert_error_and_free(error, part)                                                         \
    G_STMT_START {                                                                                 \
        g_autofree char *message = g_steal_pointer(&(error));                                      \
        assert_contains(message ? message : "", part);                                             \
    }                                                                                              \
    G_STMT_END

static void test_open(void) {
    char *error = NULL;
    g_assert_null(libclew_open("absent.csv", 0, &error));
    assert_error_and_free(error, "absent.csv");
    g_assert_null(libclew_open("ring.csv", 64, &error));
    assert_error_and_free(error, "flags 0x40");
    g_assert_null(libclew_open("absent.csv", 0, NULL));
    g_auto(TestResult) version = test_clew("--version");
    assert_contains(version.out, libclew_version());
}

static void test_output_is_the_commands(void) {
    g_autofree char *failing = g_strconcat(script, "assert 1 == 2\nprint 7\n", NULL);
    test_write_file("failing.ari", failing);
    for (unsigned flags = 0; flags <= LIBCLEW_JSON; flags++) {
        g_autoptr(LibclewSession) session = libclew_open("ring.csv", flags, NULL);
        g_autofree char *output = NULL;
        LibclewStatus status = libclew_run_file(session, "failing.ari", &output, NULL);
        g_auto(TestResult) command =
            test_clew("query", "ring.csv", "failing.ari", flags ? "--json" : NULL);
        g_assert_cmpint(status, ==, LIBCLEW_FAILED);
        g_assert_cmpint(status, ==, command.status);
        g_assert_cmpstr(output, ==, command.out);
    }
}

static void test_run_errors(void) {
    g_autoptr(LibclewSession) session = open_ring(0);
    g_autofree char *output = NULL;
    char *error = NULL;
    g_assert_cmpint(libclew_run(session, "print 1\nprint sise\nprint 2", &output, &error), ==,
                    LIBCLEW_ERROR);
    g_assert_cmpstr(output, ==, "1\n");
    assert_error_and_free(error, "statements:2:7: ");
    g_assert_cmpint(libclew_run_file(session, "absent.ari", NULL, &error), ==, LIBCLEW_ERROR);
    assert_error_and_free(error, "absent.ari");
    g_autofree char *endless = g_strnfill((16 << 20) + 1, ' ');
    g_assert_cmpint(libclew_run(session, endless, NULL, &error), ==, LIBCLEW_ERROR);
    assert_error_and_free(error, "at most 16 MiB");
}

static void test_confined(void) {
    g_autoptr(LibclewSession) session = open_ring(LIBCLEW_CONFINED);
    test_write_file("mine.ari", "print 1");
    g_assert_cmpint(libclew_run(session, "include \"mine\"", NULL, NULL), ==, LIBCLEW_ERROR);
    g_assert_cmpint(libclew_run(session, "include \"ring\"", NULL, NULL), ==, LIBCLEW_FINE);
    g_assert_cmpint(
        libclew_run(session, "with run show size(proc) wrt proc to \"no.png\"", NULL, NULL), ==,
        LIBCLEW_FINE);
    g_assert_false(g_file_test("no.png", G_FILE_TEST_EXISTS));
}

static int has_ended;

static gpointer keep_cancelling(gpointer session) {
    while (!g_atomic_int_get(&has_ended)) {
        libclew_cancel(session);
        g_thread_yield();
    }
    return NULL;
}

static void test_cancel(void) {
    g_autoptr(LibclewSession) session = open_ring(0);
    g_autoptr(GString) slow = g_string_new(NULL);
    for (int i = 0; i < 20000; i++)
        g_string_append(slow, "print sum({0..1000000})\n");
    char *error = NULL;
    GThread *canceller = g_thread_new("canceller", keep_cancelling, session);
    g_assert_cmpint(libclew_run(session, slow->str, NULL, &error), ==, LIBCLEW_ERROR);
    g_atomic_int_set(&has_ended, 1);
    g_thread_join(canceller);
    assert_error_and_free(error, "ancelled");
    libclew_cancel(session);
    g_assert_cmpint(libclew_run(session, "print 1", NULL, NULL), ==, LIBCLEW_FINE);
}

static void outline(const LibclewTree *tree, LibclewNode node, GString *out) {
    g_string_append_printf(out, "%s(", libclew_node_name(tree, node));
    for (LibclewNode child = libclew_node_first_child(tree, node); child != LIBCLEW_NO_NODE;
         child = libclew_node_next_sibling(tree, child)) {
        g_assert_cmpuint(libclew_node_parent(tree, child), ==, node);
        outline(tree, child, out);
    }
    g_string_append_c(out, ')');
}

static void test_walk(void) {
    g_autoptr(LibclewSession) session = open_ring(0);
    g_autoptr(LibclewTree) tree = libclew_tree_new(session, NULL, NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    outline(tree, LIBCLEW_ROOT, out);
    g_assert_cmpstr(out->str, ==, "run(step(proc(out()R())proc(out()R())proc(out()R())))");
    g_assert_cmpuint(libclew_tree_size(tree), ==, 11);
    g_autofree char *path = libclew_node_path(tree, SECOND_PROC);
    g_assert_cmpstr(path, ==, "run/step[0]/proc[1]");
    g_assert_cmpuint(libclew_node_parent(tree, LIBCLEW_ROOT), ==, LIBCLEW_NO_NODE);
    g_assert_cmpuint(libclew_node_next_sibling(tree, LIBCLEW_ROOT), ==, LIBCLEW_NO_NODE);
}

static void test_absent_trees_and_nodes(void) {
    g_autoptr(LibclewSession) fresh = libclew_open("ring.csv", 0, NULL);
    g_autoptr(LibclewSession) session = open_ring(0);
    char *error = NULL;
    g_assert_null(libclew_tree_new(fresh, NULL, &error));
    assert_error_and_free(error, "nothing has been matched");
    g_assert_null(libclew_tree_new(session, "never heard of", &error));
    assert_error_and_free(error, "'never heard of'");
    g_autoptr(LibclewTree) tree = libclew_tree_new(session, "run", NULL);
    g_assert_cmpuint(libclew_node_parent(tree, 11), ==, LIBCLEW_NO_NODE);
    g_assert_cmpuint(libclew_node_first_child(tree, LIBCLEW_NO_NODE), ==, LIBCLEW_NO_NODE);
    g_assert_cmpuint(libclew_node_next_sibling(tree, LIBCLEW_NO_NODE), ==, LIBCLEW_NO_NODE);
    g_assert_null(libclew_node_name(tree, 11));
    g_assert_null(libclew_node_path(tree, 11));
    g_assert_null(libclew_evaluate(tree, 11, "pid", &error));
    assert_error_and_free(error, "no node 11");
}

static void test_values(void) {
    g_autoptr(LibclewSession) session = open_ring(0);
    g_autoptr(LibclewTree) tree = libclew_tree_new(session, "run", NULL);
    const LibclewValue *value = libclew_evaluate(tree, SECOND_PROC, "size", NULL);
    g_assert_cmpint(libclew_value_kind(value), ==, LIBCLEW_INTEGER);
    g_assert_cmpint(libclew_value_integer(value), ==, 16);
    g_assert_cmpfloat(libclew_value_real(value), ==, 16);
    g_assert_null(libclew_value_string(value));
    g_assert_true(libclew_value_element(value, 0) == value);
    value = libclew_evaluate(tree, SECOND_PROC, "size\n  * 0.1", NULL);
    g_assert_cmpint(libclew_value_kind(value), ==, LIBCLEW_REAL);
    g_assert_cmpfloat_with_epsilon(libclew_value_real(value), 1.6, 1e-12);
    g_assert_cmpint(libclew_value_integer(value), ==, 0);
    value = libclew_evaluate(tree, SECOND_PROC + 1, "site", NULL);
    g_assert_cmpstr(libclew_value_string(value), ==, "a.c:1");
    g_assert_true(isnan(libclew_value_real(value)));
    value = libclew_evaluate(tree, FIRST_PROC, "partner(out)", NULL);
    g_assert_cmpint(libclew_value_kind(value), ==, LIBCLEW_NODE);
    g_assert_cmpuint(libclew_value_node(value, tree), ==, SECOND_PROC + 2);
    value = libclew_evaluate(tree, LIBCLEW_ROOT, "size(proc)", NULL);
    g_assert_cmpint(libclew_value_kind(value), ==, LIBCLEW_LIST);
    g_assert_cmpuint(libclew_value_count(value), ==, 3);
    g_assert_cmpint(libclew_value_integer(libclew_value_element(value, 2)), ==, 32);
    g_assert_cmpint(libclew_value_kind(libclew_value_element(value, 3)), ==, LIBCLEW_NIL);
    value = libclew_evaluate(tree, LIBCLEW_ROOT, "PROCS", NULL);
    g_autofree char *text = libclew_value_to_text(value);
    g_assert_cmpint(libclew_value_kind(value), ==, LIBCLEW_SET);
    g_assert_cmpstr(text, ==, "{0..2}");
}

static void test_bad_formulas(void) {
    static const char *const rows[][2] = {
        {"sise", "formula:1:1: "}, {"", "formula:1:1: "},
        {"1 +", "formula:1:"},     {"1; drop size", "the end of the formula"},
        {"select", "select"},      {"\"a\" + 1", "formula:1:"},
    };
    g_autoptr(LibclewSession) session = open_ring(0);
    g_autoptr(LibclewTree) tree = libclew_tree_new(session, "run", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        char *error = NULL;
        g_assert_null(libclew_evaluate(tree, FIRST_PROC, rows[i][0], &error));
        assert_error_and_free(error, rows[i][1]);
        g_assert_cmpint(libclew_value_integer(libclew_evaluate(tree, FIRST_PROC, "size", NULL)), ==,
                        8);
    }
}

static void test_many_formulas(void) {
    g_autoptr(LibclewSession) session = open_ring(0);
    g_autoptr(LibclewTree) tree = libclew_tree_new(session, "run", NULL);
    for (int i = 0; i < 1000; i++) {
        g_autofree char *formula = g_strdup_printf("size + %d", i);
        g_assert_cmpint(libclew_value_integer(libclew_evaluate(tree, FIRST_PROC, formula, NULL)),
                        ==, 8 + i);
    }
}

static void test_snapshots(void) {
    LibclewSession *session = open_ring(0);
    g_autoptr(LibclewTree) before = libclew_tree_new(session, "run", NULL);
    g_autoptr(LibclewPlot) plot = libclew_plot_new(session, 0);
    g_assert_cmpint(libclew_run(session, "with run foreach proc compute size = -1", NULL, NULL), ==,
                    LIBCLEW_FINE);
    g_autoptr(LibclewTree) after = libclew_tree_new(session, "run", NULL);
    g_assert_cmpint(libclew_run(session, "restore; match run = step", NULL, NULL), ==,
                    LIBCLEW_FINE);
    g_autoptr(LibclewTree) other = libclew_tree_new(session, "run", NULL);
    libclew_close(session);
    g_assert_cmpint(libclew_value_integer(libclew_evaluate(before, FIRST_PROC, "size", NULL)), ==,
                    8);
    g_assert_cmpint(libclew_value_integer(libclew_evaluate(after, FIRST_PROC, "size", NULL)), ==,
                    -1);
    g_assert_cmpuint(libclew_value_node(libclew_evaluate(before, FIRST_PROC, "out", NULL), other),
                     ==, LIBCLEW_NO_NODE);
    g_assert_true(libclew_plot_save(plot, "old.svg", NULL));
}

static guint32 pixel_at(cairo_surface_t *image, int x, int y) {
    cairo_surface_flush(image);
    const guchar *row =
        cairo_image_surface_get_data(image) + y * cairo_image_surface_get_stride(image);
    return ((const guint32 *)(gconstpointer)row)[x];
}

static void test_draw(void) {
    g_autoptr(LibclewSession) session = open_ring(0);
    g_assert_cmpuint(libclew_count_plots(session), ==, 1);
    g_assert_null(libclew_plot_new(session, 1));
    g_autoptr(LibclewPlot) plot = libclew_plot_new(session, 0);
    g_assert_cmpstr(libclew_plot_title(plot), ==, "size(proc) wrt proc");
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, 900, 300);
    cairo_t *cr = cairo_create(image);
    libclew_plot_draw(plot, cr, 400, 300, false);
    cairo_translate(cr, 400, 0);
    libclew_plot_draw(plot, cr, 400, 300, true);
    g_assert_cmpint(cairo_status(cr), ==, CAIRO_STATUS_SUCCESS);
    g_assert_cmphex(pixel_at(image, 0, 0), ==, 0xffffffff);
    g_assert_cmphex(pixel_at(image, 400, 0), <, 0xff404040);
    g_assert_cmphex(pixel_at(image, 400, 0), >=, 0xff000000);
    g_assert_cmphex(pixel_at(image, 800, 0), ==, 0);
    cairo_destroy(cr);
    cairo_surface_destroy(image);
    char *error = NULL;
    g_assert_false(libclew_plot_save(plot, "plot.gif", &error));
    assert_error_and_free(error, ".png, .svg or .pdf");
}

static void test_example(void) {
    g_autofree char *embed = test_build_path("tests/library/embed");
    g_auto(TestResult) result =
        test_spawn((const char *[]){embed, "ring.csv", "sent.png", NULL}, "");
    g_assert_cmpstr(result.err, ==, "");
    g_assert_cmpstr(result.out, ==,
                    "rank 0 sent 1 to {1}\nrank 1 sent 1 to {2}\nrank 2 sent 1 to {0}\n");
    g_autofree char *png = test_read_file("sent.png");
    g_assert_true(g_str_has_prefix(png, "\x89PNG"));
}

static GStrv sorted_matches(const char *pattern, const char *text) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *names = g_ptr_array_new();
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(names, g_match_info_fetch(match, 1));
    g_ptr_array_sort(names, clew_compare_strings);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

static void test_exports_just_the_header(void) {
    g_autofree char *library = test_build_path("core/libclew.so");
    g_autofree char *header_path = test_source_path("core/api/libclew.h");
    g_autofree char *header = test_read_file(header_path);
    g_auto(TestResult) symbols =
        test_spawn((const char *[]){"nm", "--dynamic", "--defined-only", library, NULL}, "");
    g_auto(GStrv) exported = sorted_matches("^\\w+ [^A] (\\w+)", symbols.out);
    g_auto(GStrv) declared = sorted_matches("^\\w[^(]*[ *](libclew_\\w+)\\(", header);
    g_assert_true(g_strv_contains((const char *const *)exported, "libclew_open"));
    g_assert_cmpstrv(exported, declared);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    test_write_file("ring.csv", table);
    g_test_add_func("/library/open", test_open);
    g_test_add_func("/library/output-is-the-commands", test_output_is_the_commands);
    g_test_add_func("/library/run-errors", test_run_errors);
    g_test_add_func("/library/confined", test_confined);
    g_test_add_func("/library/cancel", test_cancel);
    g_test_add_func("/library/walk", test_walk);
    g_test_add_func("/library/absent-trees-and-nodes", test_absent_trees_and_nodes);
    g_test_add_func("/library/values", test_values);
    g_test_add_func("/library/bad-formulas", test_bad_formulas);
    g_test_add_func("/library/many-formulas", test_many_formulas);
    g_test_add_func("/library/snapshots", test_snapshots);
    g_test_add_func("/library/draw", test_draw);
    g_test_add_func("/library/example", test_example);
    g_test_add_func("/library/exports-just-the-header", test_exports_just_the_header);
    return test_run();
}
