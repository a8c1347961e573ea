/* The limits of docs/language.md. */
#include "capped.h"

#include "base/limits.h"

#define QUERY "query pair.csv s.ari"

/* A script with `n` pieces. */
typedef struct {
    const char *head;
    const char *piece;
    guint n;
    const char *tail;
    const char *error;
} Form;

static void assert_all_refused(const Form *forms, gsize n) {
    for (gsize i = 0; i < n; i++) {
        write_many("s.ari", forms[i].head, forms[i].piece, forms[i].n, forms[i].tail);
        assert_refused(QUERY, forms[i].error);
    }
}

static void assert_script_refused(const char *script, const char *error) {
    assert_all_refused(&(Form){script, "", 0, "", error}, 1);
}

#define TOO_DEEP ": this is nested deeper than the limit of 200"
#define WRITTEN_OUT ": with its names written out, this "

static void test_nesting(void) {
    static const Form forms[] = {
        {"print ", "(", 100000, "", "s.ari:1:207" TOO_DEEP},
        {"print ", "abs(", 100000, "", "s.ari:1:810" TOO_DEEP},
        {"print ", "{", 100000, "", "s.ari:1:207" TOO_DEEP},
        {"print 1", "[1", 100000, "", "s.ari:1:408" TOO_DEEP},
        {"c = ", "(", 100000, "", "s.ari:1:205" TOO_DEEP},
        {"c = ", "<: ", 100000, "", "s.ari:1:605" TOO_DEEP},
        {"match m = ", "< ", 100000, "", "s.ari:1:411" TOO_DEEP},
        {"print 1", " + 1", 100000, "",
         "s.ari:1:4011: this formula chains more than the limit of 1000"},
        {"c = W", "? ", 100000, "",
         "s.ari:1:5" WRITTEN_OUT "is nested deeper than the limit of 1000"},
        {"c = W", " W", 100000, "", "s.ari:1:5" WRITTEN_OUT "has more than the limit of 50000"},
    };
    assert_all_refused(forms, G_N_ELEMENTS(forms));
    g_autoptr(GString) deepest = append_many(g_string_new("print "), "abs(", CLEW_MAX_NESTING);
    write_many("s.ari", g_string_append(deepest, "-7")->str, ")", CLEW_MAX_NESTING, "");
    assert_prints(QUERY, "7\n");
    write_many("s.ari", "print 1", " + 1", CLEW_MAX_FORMULA_DEPTH - 1, "");
    assert_prints(QUERY, "1000\n");
    write_many("s.ari", "matchchain W", "? ", CLEW_MAX_PATTERN_DEPTH, "on 0");
    assert_prints(QUERY, "Match succeeded.");
}

static void test_definitions_written_out(void) {
    static const Form forms[] = {
        {"c = W\n", "c = c c\n", 1100, "",
         "s.ari:15:5" WRITTEN_OUT "has more than the limit of 50000"},
        {"c = W\n", "c = c\n", 1100, "",
         "s.ari:1002:5" WRITTEN_OUT "is nested deeper than the limit of 1000"},
        {"def f(x) = x\n", "def f(x) = f(x)\n", 1100, "", "limit of 1000"},
    };
    assert_all_refused(forms, G_N_ELEMENTS(forms));
}

static void test_counts_and_sets(void) {
    assert_script_refused("matchchain W^100000001 on 0", "limit of 100000000");
    assert_script_refused("print {0..4194304}", "limit of 4194304");
    assert_script_refused("print {-9223372036854775807..9223372036854775807}", "limit of 4194304");
    assert_script_refused("print 9223372036854775808", "s.ari:1:7: this number is too large");
}

static void test_calls(void) {
    assert_script_refused("def f(n) = f(n + 1); print f(0)", "limit of 200 deep");
    assert_script_refused("def f(n) = if(n, f(n - 1) + f(n - 1), 1); print f(90)",
                          "limit of 1000000 calls");
    write_many("s.ari", "def f(n) = if(n, f(n - 1)", " + 1", 900, ", 0); print f(199)");
    assert_refused(QUERY, "formulas and calls are nested more than the limit of 4000 deep");
}

static void test_includes(void) {
    assert_script_refused("include \"s.ari\"", "limit of 16");
    for (int level = 0; level < 12; level++) {
        g_autofree char *name = g_strdup_printf("tree%d.ari", level);
        g_autofree char *line = g_strdup_printf("include \"tree%d.ari\"\n", level + 1);
        write_many(name, "", line, level < 11 ? 10 : 0, "");
    }
    assert_script_refused("include \"tree0.ari\"", "limit of 1000");
}

static void test_matches(void) {
    g_autoptr(GString) labels = append_many(g_string_new("matchchain "), "a#: U? ", 65);
    g_autoptr(GString) filters = append_many(g_string_new(NULL), "c# = U? wrt {U}\n", 257);
    write_many("s.ari", labels->str, "U[pid(a#)]? ", CLEW_MAX_GUARD_LABELS, "W on 0");
    assert_prints(QUERY, "Match succeeded.");
    write_many("s.ari", labels->str, "U[pid(a#)]? ", CLEW_MAX_GUARD_LABELS + 1, "W on 0");
    assert_refused(QUERY, "s.ari:1:1: the guards of this chain use more than the limit of 64");
    write_many("s.ari", g_string_append(filters, "matchchain ")->str, "c# ", CLEW_MAX_FILTERS,
               "W on 0");
    assert_prints(QUERY, "Match succeeded.");
    write_many("s.ari", filters->str, "c# ", CLEW_MAX_FILTERS + 1, "W on 0");
    assert_refused(QUERY, "s.ari:258:1: this match nests filters in more than the limit of 256");
    assert_script_refused("matchchain ((U?)^100000000)^100000000 on 0",
                          "this chain reached the step limit");
}

static void test_size(void) {
    write_many("s.ari", "print 7", "        ", CLEW_MAX_SCRIPT_BYTES / 8 - 1, "\n");
    assert_prints(QUERY, "7\n");
    write_many("s.ari", "print 7", "        ", CLEW_MAX_SCRIPT_BYTES / 8 - 1, " \n");
    assert_refused(QUERY, "s.ari: a script may have at most 16 MiB");
}

/* A tree at the limit on nodes takes 21 GB, so under a cap the memory ends first. */
static void test_nodes(void) {
    test_write_file("wide.csv", "pid,type\n2999,W\n");
    assert_capped(USUAL_MEGABYTES / 4,
                  "query wide.csv -e 'ch e = U?; pch p = e^1000000 onall PROCS; match m = p'", 2,
                  "the match tree is too big for this machine's memory: after ");
}

static void test_many_names(void) {
    write_many("s.ari", "print count({", "\"a#\", ", 1200000, "\"z\"})");
    assert_prints(QUERY, "1200001\n");
}

static void write_long_lists(void) {
    write_many("s.ari", "def f(x) = x", " + x", 900, "\nprint count(f(abs({1..4194304})))");
}

static void test_lists_in_little_memory(void) {
    write_long_lists();
    assert_refused(QUERY, "s.ari:2:1: the lists of this formula are too big for this machine's");
}

static void test_lists(void) {
    enum { MEGABYTES = 5500 };
    write_long_lists();
    assert_capped(MEGABYTES, QUERY, 2,
                  "s.ari:2:1: the lists of this formula hold more than the limit of 268435456");
}

void add_script_tests(void) {
    g_test_add_func("/limits/script/nesting", test_nesting);
    g_test_add_func("/limits/script/definitions", test_definitions_written_out);
    g_test_add_func("/limits/script/counts-and-sets", test_counts_and_sets);
    g_test_add_func("/limits/script/calls", test_calls);
    g_test_add_func("/limits/script/includes", test_includes);
    g_test_add_func("/limits/script/matches", test_matches);
    add_heavy_test("/limits/script/nodes", test_nodes);
    add_heavy_test("/limits/script/size", test_size);
    add_heavy_test("/limits/script/lists-in-little-memory", test_lists_in_little_memory);
    add_slow_test("/limits/script/names", test_many_names);
    add_slow_test("/limits/script/lists", test_lists);
}
