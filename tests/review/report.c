/* The report of event tables, as a file and in Chromium. */
#include "support.h"

#include <cairo.h>
#include <unistd.h>

#define MODEL                                                                                      \
    "pch step = W R onall PROCS wrt {ANY[tag == 0]}\n"                                             \
    "match run = < step* >\n"                                                                      \
    "with run foreach proc compute sent = sum(bytes(W))\n"                                         \
    "with run show sent(proc) wrt step\n"

#define MARKUP "<img src=x onerror=document.title='run'></pre></td><script>alert(1)</script>&amp;"

static char *write_report(const char *script, const char *option) {
    test_write_file("model.ari", script);
    g_auto(TestResult) result =
        test_clew("report", "run.csv", "model.ari", "-o", "run.html", option);
    g_assert_cmpstr(result.err, ==, "");
    g_assert_cmpint(result.status, ==, 0);
    return test_read_file("run.html");
}

/* Each rank sends a message that nobody reads, from a line of its own. Then they form a ring. */
static void write_ring(guint n_ranks, guint n_steps, const char *name) {
    g_autoptr(GString) table =
        g_string_new("pid,type,peer,tag,bytes,time,site,machine,note,clew:total,clew:facts\n");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint rank = 0; rank < n_ranks; rank++) {
        g_string_append_printf(table, "%u,W,%u,9,8,0,\"%s:%u\",,,,host %u ada-%u\n", rank,
                               (rank + 1) % n_ranks, name, rank + 1, rank, rank);
    }
    for (guint row = 0; row < 2 * n_steps * n_ranks; row++) {
        guint rank = row % n_ranks;
        guint turn = row / n_ranks;
        guint sender = (rank + n_ranks - turn % 2) % n_ranks;
        g_string_append_printf(table,
                               "%u,%c,%u,0,%u,%u.%03d,/home/ada/ring.c:%u,ada-%u,\"%s\",314,\n",
                               rank, "WR"[turn % 2], turn % 2 ? sender : (rank + 1) % n_ranks,
                               8 + (turn / 2 * 7919 + sender * 104729) % 4093, 1 + turn,
                               g_rand_int_range(random, 0, 1000), 1 + turn % 2, rank, name);
    }
    test_write_file("run.csv", table->str);
}

static TestResult browse(const char *action, const char *scheme) {
    g_autofree char *chromium = g_find_program_in_path("chromium");
    g_autofree char *here = g_get_current_dir();
    g_autofree char *profile = g_strconcat("--user-data-dir=", here, "/browser", NULL);
    g_autofree char *path = g_build_filename(here, "run.html", NULL);
    g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
    g_assert_nonnull(chromium);
    TestResult result = test_spawn(
        (const char *const[]){chromium, "--headless", "--disable-gpu", "--disable-quic",
                              "--no-first-run", "--disable-background-networking",
                              "--disable-component-update", "--disable-sync",
                              "--enable-logging=stderr", "--window-size=1100,900", profile, scheme,
                              action, uri, geteuid() == 0 ? "--no-sandbox" : NULL, NULL},
        "");
    g_assert_cmpint(result.status, ==, 0);
    /* The console has a line for each thing that the page's policy had to refuse. */
    g_assert_null(strstr(result.err, ":CONSOLE"));
    return result;
}

static void test_text_stays_text(void) {
    write_ring(3, 2, MARKUP);
    g_free(write_report(MODEL "# " MARKUP "\nwith run foreach W compute said = note\n"
                              "with run show said(W) wrt step\n",
                        "--with-command"));
    g_auto(TestResult) page = browse("--dump-dom", "--hide-scrollbars");
    assert_contains(page.out, "<title>run.csv</title>");
    assert_contains(page.out, "&lt;script&gt;alert(1)&lt;/script&gt;&amp;amp;");
    assert_contains(page.out, "<svg");
    g_assert_null(strstr(page.out, "<script"));
    g_assert_null(strstr(page.out, "<img"));
}

/* The shares of pixels that are light, and that have a strong colour. */
static void measure(const char *scheme, double *light, double *coloured) {
    g_auto(TestResult) result = browse("--screenshot=page.png", scheme);
    cairo_surface_t *image = cairo_image_surface_create_from_png("page.png");
    const guint8 *pixel = cairo_image_surface_get_data(image);
    int n = cairo_image_surface_get_height(image) * cairo_image_surface_get_width(image);
    *light = *coloured = 0;
    for (int i = 0; i < n; i++, pixel += 4) {
        *light += (MIN(pixel[0], pixel[2]) > 220) / (double)n;
        *coloured += (ABS(pixel[0] - pixel[2]) > 60) / (double)n;
    }
    cairo_surface_destroy(image);
}

static void test_light_and_dark(void) {
    double light, coloured;
    write_ring(8, 40, "halo.c");
    g_free(write_report(MODEL, NULL));
    measure("--blink-settings=preferredColorScheme=1", &light, &coloured);
    g_assert_cmpfloat(light, >, 0.7);
    g_assert_cmpfloat(coloured, >, 0.005);
    measure("--blink-settings=preferredColorScheme=0", &light, &coloured);
    g_assert_cmpfloat(light, <, 0.04);
    g_assert_cmpfloat(coloured, >, 0.005);
}

static void test_privacy(void) {
    const char *script = MODEL "with run foreach proc compute node = machine(leaf(first))\n"
                               "with run foreach proc compute place = site(leaf(first))\n"
                               "with run foreach proc compute heat = sum(total(W)) * 2\n"
                               "with run show heat(proc) wrt step\n"
                               "with run foreach step assert 1 == 2\n";
    write_ring(3, 2, "halo.c");
    g_autofree char *plain = write_report(script, NULL);
    g_autofree char *with_command = write_report(script, "--with-command");
    g_autofree char *with_data = write_report(script, "--with-data");
    assert_contains(plain, "These assertions do not hold");
    assert_contains(plain, "<td>node1<");
    assert_contains(plain, "<td>ring.c:1<");
    assert_contains(plain, "heat(proc) wrt step is left out");
    g_assert_null(strstr(plain, "ada-"));
    g_assert_null(strstr(plain, "/home/ada"));
    g_assert_null(strstr(plain, "<td>628"));
    assert_contains(with_command, "<td>ada-1<");
    assert_contains(with_data, "<td>628");
    g_assert_null(strstr(with_data, "ada-"));
}

static void test_size(void) {
    g_autofree char *name = g_strnfill(150, '<');
    g_autoptr(GString) script = g_string_new(MODEL);
    for (int i = 0; i < 30; i++)
        g_string_append_printf(script,
                               "with run foreach proc compute a%d = sent * %d %% 1009\n"
                               "with run show a%d(proc) wrt step\n",
                               i, i + 2, i);
    write_ring(1500, 30, name);
    g_autofree char *page = write_report(script->str, NULL);
    g_assert_cmpuint(strlen(page), <, 5000000);
    assert_contains(page, "more findings.");
    assert_contains(page, "left out, to keep this file small");
    g_assert_true(g_str_has_suffix(page, "</html>\n"));
}

static void test_bad_input(void) {
    write_ring(2, 1, "halo.c");
    g_autofree char *before = write_report(MODEL, NULL);
    test_write_file("model.ari", "match run = nonsense");
    g_auto(TestResult) faulty = test_clew("report", "run.csv", "model.ari", "-o", "run.html");
    g_auto(TestResult) misnamed = test_clew("report", "run.csv", "-o", "model.ari");
    g_autofree char *after = test_read_file("run.html");
    g_assert_cmpint(faulty.status, ==, 2);
    g_assert_cmpint(misnamed.status, ==, 2);
    assert_contains(faulty.err, "model.ari:1:");
    g_assert_true(g_str_equal(before, after));
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/report/text-stays-text", test_text_stays_text);
    g_test_add_func("/report/light-and-dark", test_light_and_dark);
    g_test_add_func("/report/privacy", test_privacy);
    g_test_add_func("/report/size", test_size);
    g_test_add_func("/report/bad-input", test_bad_input);
    return test_run();
}
