/* What the tracer reads from buffers, under both MPIs. */
#include "history/details/contents.h"
#include "recording.h"

enum { RANKS = 3 };

static ClewHistory *record_scenario(const char *mpi, const char *scenario, const char *options) {
    g_autofree char *program = g_strconcat("digests ", scenario, NULL);
    g_autofree char *all_options = g_strconcat("--yield ", options, NULL);
    ClewHistory *history = record((Run){mpi, RANKS, all_options, program}, 0);
    assert_check_finds_no_error(history);
    return history;
}

static gint64 digest_of(const ClewHistory *history, ClewEvent event, gboolean is_got) {
    return is_got ? clew_history_got_code(history, CLEW_FIELD_DIGEST, event)
                  : clew_history_gave_code(history, CLEW_FIELD_DIGEST, event);
}

/* On each side, every digest is followed by the program's note of the same, and no note is extra.
 */
static void assert_as_noted(const ClewHistory *history, guint at_least) {
    guint hash = clew_history_find_user_field(history, clew_intern("hash"));
    guint n_checked = 0;
    for (gboolean is_got = FALSE; is_got <= TRUE; is_got++) {
        gint64 unchecked = CLEW_NIL_CODE;
        for (ClewEvent event = 0; event < history->n_events; event++) {
            if (clew_history_type(history, event) != CLEW_USER) {
                gint64 digest = digest_of(history, event, is_got);
                g_assert_true(digest == CLEW_NIL_CODE || unchecked == CLEW_NIL_CODE);
                unchecked = digest == CLEW_NIL_CODE ? unchecked : digest;
            } else if (g_str_equal(clew_history_text(history, CLEW_FIELD_OP, event),
                                   is_got ? "got" : "gave")) {
                g_assert_cmpint(unchecked, ==, clew_history_integer(history, hash, event));
                unchecked = CLEW_NIL_CODE;
                n_checked++;
            }
        }
        g_assert_cmpint(unchecked, ==, CLEW_NIL_CODE);
    }
    g_assert_cmpuint(n_checked, >=, at_least);
}

static void test_as_packed(gconstpointer mpi) {
    static const struct {
        const char *scenario;
        guint at_least;
    } cases[] = {{"datatypes", 2000}, {"messages", 100}, {"collectives", 60}, {"unreadable", 18}};
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i].scenario);
        g_autoptr(ClewHistory) history = record_scenario(mpi, cases[i].scenario, "");
        assert_as_noted(history, cases[i].at_least);
    }
}

/* The ranks' padding differs, and their digests do not. */
static void test_numbers(gconstpointer mpi) {
    g_autoptr(ClewHistory) history = record_scenario(mpi, "numbers", "--values");
    assert_prints(history,
                  "def first_rank = where(W, pid == 0)\n"
                  "print nans(first_rank); print infinities(first_rank)\n"
                  "print least(first_rank); print greatest(first_rank); print total(first_rank)\n"
                  "print sizeof(digest(leaf)); print sum(nans(R))",
                  "[2, 2, 1, 1]\n[1, 0, 0, 0]\n"
                  "[0, -1.5, 2, -3]\n[1e+308, 0.25, 8, 2, 9]\n[0.25, 10.5, 2, 6]\n5\n18");
}

static void test_what_is_read(void) {
    g_autoptr(ClewHistory) plain = record_scenario(NULL, "numbers", "");
    assert_prints(plain, "print count(digest(leaf))", "30");
    g_assert_false(clew_history_has_contents(plain, CLEW_FIELD_TOTAL));
    g_autoptr(ClewHistory) light = record_scenario(NULL, "numbers", "--light");
    g_assert_false(clew_history_has_contents(light, CLEW_FIELD_DIGEST));
    g_assert_false(clew_history_has_contents(light, CLEW_FIELD_ADDRESS));
}

static void test_requests(gconstpointer mpi) {
    g_autoptr(ClewHistory) shared = record_scenario(mpi, "shared-handles", "");
    assert_prints(shared, "print count(where(R, digest == digest(partner(self))))", "372");
    g_autoptr(ClewHistory) threads = record_scenario(mpi, "threads", "");
    assert_prints(threads, "print count(where(R, digest == digest(partner(self))))", "1800");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    static const char *const mpis[] = {"mpich", "openmpi"};
    static const struct {
        const char *name;
        GTestDataFunc test;
    } tests[] = {
        {"as-packed", test_as_packed}, {"numbers", test_numbers}, {"requests", test_requests}};
    for (guint mpi = 0; mpi < (g_getenv("CLEW_TEST_OPEN_MPI") ? 2U : 1U); mpi++) {
        for (guint i = 0; i < G_N_ELEMENTS(tests); i++) {
            g_autofree char *path = g_strdup_printf("/digests/%s/%s", mpis[mpi], tests[i].name);
            g_test_add_data_func(path, mpi ? mpis[mpi] : NULL, tests[i].test);
        }
    }
    g_test_add_func("/digests/what-is-read", test_what_is_read);
    return test_run();
}
