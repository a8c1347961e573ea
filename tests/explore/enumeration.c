/* On small programs, explore finds the orders that a naive enumeration does, and each once. */
#include "base/io/files.h"
#include "exploring.h"
#include "naive.h"
#include "programs/script.h"

enum { FEWEST_ORDERS = 3, MOST_ORDERS = 12, N_MESSAGES = 6 };

static void assert_same_orders(char *const *calls, GHashTable *expected) {
    g_autofree char *folder = g_dir_make_tmp("clew-orders-XXXXXX", NULL);
    g_autofree char *log = g_build_filename(folder, "log", NULL);
    g_autofree char *joined = g_strjoinv("' '", (char **)calls);
    g_autofree char *program = g_strdup_printf("scripted '%s' '%s'", log, joined);
    g_test_message("%u orders: '%s'", g_hash_table_size(expected), joined);
    record_good((Run){.n_ranks = NAIVE_RANKS, .program = program});
    g_autoptr(json_object) result = explore_as_json("", 0);
    g_autofree char *text = test_read_file(log);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    g_autoptr(GHashTable) found = g_hash_table_new(g_str_hash, g_str_equal);
    clew_remove_tree(folder);
    for (char **line = lines; *line; line++) {
        g_assert_cmpstr(g_hash_table_lookup(expected, *line), ==, *line);
        g_hash_table_add(found, *line);
    }
    g_assert_cmpuint(g_hash_table_size(found), ==, g_hash_table_size(expected));
    g_assert_cmpint(number_at(result, "orders"), ==, g_hash_table_size(expected));
    g_assert_cmpstr(text_at(result, "complete"), ==, "true");
    /* The run without buffers may repeat an order, and the recording has the first. */
    g_assert_cmpint(number_at(result, "runs"), <=, number_at(result, "orders"));
}

static void test_chosen(gconstpointer data) {
    g_auto(GStrv) calls = g_strsplit(data, " ", -1);
    g_autoptr(GHashTable) orders = list_orders_naively(calls);
    assert_same_orders(calls, orders);
}

static char any_or(GRand *random, int percent, int digit) {
    return (char)(g_rand_int_range(random, 0, 100) < percent ? SCRIPT_ANY : '0' + digit);
}

/* Messages are added in one order that works. Low ranks get most of them, which makes races. */
static GStrv make_program(GRand *random) {
    GString *calls[NAIVE_RANKS];
    int n_open[NAIVE_RANKS] = {0};
    for (int rank = 0; rank < NAIVE_RANKS; rank++)
        calls[rank] = g_string_new(NULL);
    for (int i = 0; i < N_MESSAGES; i++) {
        int to = g_rand_int_range(random, 0, g_rand_int_range(random, 1, NAIVE_RANKS + 1));
        int from = (to + g_rand_int_range(random, 1, NAIVE_RANKS)) % NAIVE_RANKS;
        int tag = g_rand_int_range(random, 0, 2);
        char call = "rrpii"[g_rand_int_range(random, 0, 5)];
        char source = any_or(random, 70, from);
        g_string_append_printf(calls[from], "s%d%d", to, tag);
        g_string_append_printf(calls[to], "%c%c%c", call, source, any_or(random, 50, tag));
        n_open[to] += call == SCRIPT_IRECV;
        for (int rank = 0; rank < NAIVE_RANKS; rank++)
            for (; n_open[rank] > 0 && (i == N_MESSAGES - 1 || g_rand_int(random) % 4 == 0);
                 n_open[rank]--)
                g_string_append(calls[rank], g_rand_boolean(random) ? "w.." : "a..");
    }
    GStrv program = g_new0(char *, NAIVE_RANKS + 1);
    for (int rank = 0; rank < NAIVE_RANKS; rank++)
        program[rank] = g_string_free(calls[rank], FALSE);
    return program;
}

static void test_random(gconstpointer seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(GPOINTER_TO_UINT(seed));
    for (;;) {
        g_auto(GStrv) calls = make_program(random);
        g_autoptr(GHashTable) orders = list_orders_naively(calls);
        guint n = orders ? g_hash_table_size(orders) : 0;
        if (n >= FEWEST_ORDERS && n <= MOST_ORDERS) {
            assert_same_orders(calls, orders);
            return;
        }
    }
}

int main(int argc, char **argv) {
    static const char *const chosen[][2] = {
        {"three-senders", "r*0r*0r*0 s00 s00 s00"},
        {"independent", "r*0r*0 r*0r*0 s00s10 s10s00"},
        {"caused", "r*0s30r*0r*0 s00 s00 r00s00"},
        {"posted-first", "i*0r*0w.. s00 s00 "},
        {"sent-after-posting", "i*0s20r11w..r*0 s00s01 r00s00 "},
        {"waitany", "i10i20i30a..a..a.. s00 s00 s00"},
    };
    test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(chosen); i++) {
        g_autofree char *name = g_strconcat("/explore/orders/", chosen[i][0], NULL);
        g_test_add_data_func(name, chosen[i][1], test_chosen);
    }
    for (guint seed = 1; seed <= (g_test_thorough() ? 200 : 4); seed++) {
        g_autofree char *name = g_strdup_printf("/explore/orders/random/%u", seed);
        g_test_add_data_func(name, GUINT_TO_POINTER(seed), test_random);
    }
    return test_run();
}
