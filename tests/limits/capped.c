#include "capped.h"

#ifdef __SANITIZE_ADDRESS__
#define IS_SANITIZED TRUE
#else
#define IS_SANITIZED FALSE
#endif

enum { MOST_SECONDS = 30 };

/* Each thread's stack and heap would count against the address space. */
void assert_capped(guint megabytes, const char *arguments, int status, const char *part) {
    g_autofree char *clew = test_build_path("app/clew");
    g_autofree char *memory = g_strdup_printf("ulimit -v %u &&", megabytes * 1000);
    g_autofree char *script = g_strdup_printf("%s ulimit -t %d && CLEW_THREADS=1 exec \"$0\" %s",
                                              IS_SANITIZED ? "" : memory, MOST_SECONDS, arguments);
    g_auto(TestResult) result =
        test_spawn((const char *const[]){"sh", "-c", script, clew, NULL}, "");
    const char *printed = result.status > 1 ? result.err : result.out;
    assert_contains(printed, part);
    g_assert_cmpint(result.status, ==, status);
}

GString *append_many(GString *text, const char *piece, guint times) {
    g_auto(GStrv) parts = g_strsplit(piece, "#", -1);
    for (guint i = 0; i < times; i++) {
        for (char **part = parts; *part; part++) {
            g_string_append(text, *part);
            if (part[1])
                g_string_append_printf(text, "%u", i);
        }
    }
    return text;
}

void write_many(const char *path, const char *head, const char *piece, guint times,
                const char *tail) {
    g_autoptr(GString) text = append_many(g_string_new(head), piece, times);
    test_write_file(path, g_string_append(text, tail)->str);
}

void add_heavy_test(const char *path, GTestFunc test) {
    if (!IS_SANITIZED)
        g_test_add_func(path, test);
}

void add_slow_test(const char *path, GTestFunc test) {
    if (g_test_slow())
        add_heavy_test(path, test);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    test_write_file("pair.csv", "pid,type,peer\n0,W,1\n1,R,0\n");
    add_script_tests();
    add_stream_tests();
    add_text_file_tests();
    add_trace_tests();
    return test_run();
}
