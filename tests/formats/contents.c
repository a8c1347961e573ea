/* What was in the buffers: from streams and tables, in formulas, and in exports. */
#include "history/details/contents.h"
#include "../scale/stream-writer.h"
#include "formats/formats.h"
#include "support.h"

#include <glib/gstdio.h>

enum { SENDRECV, IRECV, SEND, WAIT, ALLREDUCE, RECV };
enum { OUT = CLEW_DATA_DIGEST | CLEW_DATA_FLOATING, IN = OUT | CLEW_DATA_INCOMING };
enum { MILLISECOND = 1000000 };

#define SECRET G_GUINT64_CONSTANT(0xfedcba9876543210)
#define ALL "match run = REMAINDER\n"

#define RECORD(out, type, ...) (PUT(out, __VA_ARGS__), end_record(out, type))
#define ENTER(out, ...) RECORD(out, CLEW_RECORD_ENTER, __VA_ARGS__)
#define LEAVE(out, ticks, ...) RECORD(out, CLEW_RECORD_LEAVE, ticks, __VA_ARGS__)
#define MESSAGE(peer) 0, SIGNED(peer), 0, 1, 0
#define STATUS(peer) SIGNED(peer), 0, 8

static StreamWriter begin_rank(guint rank) {
    static const struct {
        const char *name;
        ClewCallRole role;
        ClewCallForm form;
    } sites[] = {
        {"MPI_Sendrecv", CLEW_CALL_EXCHANGE},
        {"MPI_Irecv", CLEW_CALL_RECEIVE, CLEW_FORM_IMMEDIATE},
        {"MPI_Send", CLEW_CALL_SEND},
        {"MPI_Wait", CLEW_CALL_COMPLETION},
        {"MPI_Allreduce", CLEW_CALL_COLLECTIVE},
        {"MPI_Recv", CLEW_CALL_RECEIVE},
    };
    StreamWriter out = begin_stream(rank, 2);
    for (guint i = 0; i < G_N_ELEMENTS(sites); i++) {
        PUT(&out, 0, i + 1, sites[i].role, sites[i].form);
        put_text(&out, sites[i].name);
        put_text(&out, i == ALLREDUCE ? "allreduce" : "");
        end_record(&out, CLEW_RECORD_SITE);
    }
    PUT(&out, 8);
    put_text(&out, "MPI_DOUBLE");
    RECORD(&out, CLEW_RECORD_DATATYPE, 0);
    RECORD(&out, CLEW_RECORD_COMM, CLEW_OBJECT_WORLD, 0, 0, 2, 0, SIGNED(1), 0, 0, 0);
    RECORD(&out, CLEW_RECORD_CLOCK, MILLISECOND, (guint64)MILLISECOND << CLEW_RATE_BITS);
    return out;
}

static void put_fixed(const StreamWriter *out, guint64 bits) {
    g_string_append_len(out->body, (const char *)&(guint64){GUINT64_TO_LE(bits)}, sizeof bits);
}

/* Each buffer lies 16 bytes after the one before. Any values are 1.5, infinity and 4321.25. */
static void put_data(const StreamWriter *out, guint n_later, guint flags, guint64 digest) {
    PUT(out, n_later, 0, flags, SIGNED(16));
    put_fixed(out, digest);
    if (flags & CLEW_DATA_IRREGULAR)
        PUT(out, 2, 1);
    for (int i = 0; flags & CLEW_DATA_VALUES && i < 3; i++)
        put_fixed(out, (guint64)(ClewValue){.real = (double[]){1.5, INFINITY, 4321.25}[i]}.integer);
    end_record(out, CLEW_RECORD_DATA);
}

enum { N_SENDS = 40 };

static void write_exchanges(const StreamWriter *out) {
    int other = 1 - (int)out->rank;
    ENTER(out, 1, SENDRECV, MESSAGE(other), MESSAGE(other));
    put_data(out, 0, OUT, 1);
    LEAVE(out, 1, 0, STATUS(other));
    put_data(out, 0, CLEW_DATA_INCOMING | CLEW_DATA_DIGEST, 2);
    ENTER(out, 1, IRECV, MESSAGE(other));
    LEAVE(out, 0, 0, 1);
    for (guint i = 0; i < N_SENDS; i++) {
        ENTER(out, 1, SEND, MESSAGE(other));
        put_data(out, 0, OUT, 100 + i);
        LEAVE(out, 1, 0);
    }
    ENTER(out, 1, WAIT, 0, 1, 1);
    LEAVE(out, 1, 0, 0, STATUS(other));
    put_data(out, N_SENDS + 1, IN, 3);
    ENTER(out, 1, ALLREDUCE, 0, SIGNED(CLEW_STREAM_NO_ROOT), 4, 1, 0, 1, 0);
    put_data(out, 0, OUT, (guint64)G_MININT64);
    LEAVE(out, 1, 0);
    put_data(out, 0, IN | CLEW_DATA_IRREGULAR | CLEW_DATA_VALUES, SECRET);
    ENTER(out, 1, SEND, MESSAGE(other));
    put_data(out, 0, OUT, 4);
}

static ClewHistory *write_bundle(const char *path, void (*write)(const StreamWriter *)) {
    g_assert_no_errno(g_mkdir(path, 0777));
    for (guint rank = 0; rank < 2; rank++) {
        StreamWriter out = begin_rank(rank);
        write(&out);
        end_stream(&out, path);
    }
    return clew_history_open(path, NULL, NULL);
}

static void assert_ends_with(const ClewHistory *history, const char *script, const char *expected) {
    g_autofree char *out = test_query_history(history, script);
    g_assert_cmpstr(out + strlen(out) - MIN(strlen(out), strlen(expected)), ==, expected);
}

enum { EXCHANGE = 0, LATE_READ = 42, SUM, PENDING_SEND };

static void assert_counts(const ClewHistory *history) {
    g_assert_cmpint(clew_history_gave(history, EXCHANGE).nans, ==, 0);
    g_assert_cmpint(clew_history_got(history, EXCHANGE + 1).nans, ==, CLEW_NIL_CODE);
    g_assert_cmpint(clew_history_got(history, SUM).nans, ==, 2);
    g_assert_cmpint(clew_history_got(history, SUM).infinities, ==, 1);
    g_assert_true(clew_history_holds_nan(history, SUM));
    g_assert_false(clew_history_holds_nan(history, PENDING_SEND));
}

static void assert_data(const ClewHistory *history) {
    g_assert_cmpint(clew_history_gave(history, EXCHANGE).digest, ==, 1);
    g_assert_cmpint(clew_history_got(history, EXCHANGE).digest, ==, CLEW_NIL_CODE);
    g_assert_cmpint(clew_history_got(history, EXCHANGE + 1).digest, ==, 2);
    g_assert_cmpint(clew_history_got(history, EXCHANGE + 1).address, ==, 32);
    g_assert_cmpint(clew_history_gave(history, LATE_READ - 1).digest, ==, 139);
    g_assert_cmpint(clew_history_got(history, LATE_READ).digest, ==, 3);
    g_assert_cmpint(clew_history_gave(history, SUM).digest, !=, CLEW_NIL_CODE);
    g_assert_cmpint(clew_history_gave(history, SUM).address, ==, 16 * (N_SENDS + 4));
    g_assert_cmpint(clew_history_gave(history, PENDING_SEND).digest, ==, 4);
    ClewContents result = clew_history_got(history, SUM);
    g_assert_cmphex((guint64)result.digest, ==, SECRET);
    g_assert_cmpfloat(result.least, ==, 1.5);
    g_assert_true(isnan(result.greatest));
    g_assert_cmpfloat(result.total, ==, 4321.25);
}

static void test_streams(void) {
    g_autoptr(ClewHistory) history = clew_history_open("run.clew", NULL, NULL);
    assert_counts(history);
    assert_data(history);
    assert_ends_with(history, ALL "print got_total(C); print count(set(digest(W)))",
                     "[4321.25, 4321.25]\n42\n");
}

/* Rank 1 sends 50 ms after its first call, and the tracer took 30 of them. It cannot have taken the
 * 1,000 that it claims later. */
static void write_overhead(const StreamWriter *out) {
    for (guint i = 0; i < 3; i++) {
        if (out->rank == 1 && i > 0)
            RECORD(out, CLEW_RECORD_OVERHEAD, i == 1 ? 30 : 1000);
        ENTER(out, out->rank == 1 && i > 0 ? 50 : 0, out->rank ? SEND : RECV,
              MESSAGE(1 - (int)out->rank));
        if (out->rank == 1)
            LEAVE(out, 1, 0);
        else
            LEAVE(out, i > 0 ? 51 : 1, 0, STATUS(1));
    }
}

static void test_overhead(void) {
    g_autoptr(ClewHistory) history = write_bundle("slow.clew", write_overhead);
    assert_ends_with(history, ALL "print wait(R)", "[0, 0.02, 0]\n");
}

static void write_nonsense(const StreamWriter *out) {
    ENTER(out, 1, SEND, MESSAGE(1 - (int)out->rank));
    put_data(out, 0, IN, 1);
    RECORD(out, CLEW_RECORD_DATA, 0, G_MAXUINT64, CLEW_DATA_FLOATING, 0);
    LEAVE(out, 1, 0);
    if (out->rank == 0)
        put_data(out, 1, OUT, 1);
    else
        RECORD(out, CLEW_RECORD_DATA, 0, 0, OUT, 0, 1);
    ENTER(out, 1, SEND, MESSAGE(1 - (int)out->rank));
}

static void test_damage(void) {
    g_autoptr(ClewHistory) history = write_bundle("bad.clew", write_nonsense);
    g_assert_cmpuint(history->n_events, ==, 2);
    g_assert_cmpuint(history->gaps->len, >, 0);
    g_assert_false(clew_history_has_contents(history, CLEW_FIELD_DIGEST));
    g_autofree char *bytes = NULL;
    gsize size;
    g_assert_true(g_file_get_contents("run.clew/rank-0.stream", &bytes, &size, NULL));
    for (gsize i = size - 120; i < size; i++) {
        bytes[i] = (char)~bytes[i];
        test_write_bytes("bad.clew/rank-0.stream", bytes, size);
        bytes[i] = (char)~bytes[i];
        g_autoptr(ClewHistory) damaged = clew_history_open("bad.clew", NULL, NULL);
        g_assert_cmpint(clew_history_gave(damaged, EXCHANGE).digest, ==, 1);
    }
}

static ClewHistory *export(const char *trace, const char *path, const char *option) {
    g_auto(TestResult) result = test_clew("export", trace, "-o", path, option);
    g_assert_cmpint(result.status, ==, 0);
    return clew_history_open(path, NULL, NULL);
}

static void assert_no_data(const ClewHistory *history) {
    assert_counts(history);
    for (guint field = 0; field < CLEW_N_FIELDS; field++)
        if (clew_field_is_user_data(field))
            g_assert_cmpuint(clew_history_column(history, field)->length, ==, 0);
}

static void test_exports(void) {
    static const char *const paths[] = {"out.csv", "out.otf2", "out.clewz"};
    for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(ClewHistory) plain = export("run.clew", paths[i], NULL);
        assert_no_data(plain);
        g_autoptr(ClewHistory) with_command = export("run.clew", paths[i], "--with-command");
        assert_no_data(with_command);
        g_assert_cmpuint(with_command->gaps->len, ==, plain->gaps->len);
        g_autoptr(ClewHistory) whole = export("run.clew", paths[i], "--with-data");
        assert_counts(whole);
        assert_data(whole);
        g_autoptr(ClewHistory) repacked = export(paths[i], "again.clewz", "--with-command");
        assert_no_data(repacked);
    }
    g_auto(TestResult) over = test_clew("export", "out.clewz", "-o", "out.clewz", "--with-command");
    assert_contains(over.err, "keep its digests and values with --with-data");
}

static char *export_text(const char *path, const char *view, const char *option) {
    const char *script = g_str_has_prefix(view, "--sheet") ? "--script=s.ari" : "--force";
    g_auto(TestResult) result = test_clew("export", "run.clew", "-o", path, view, script, option);
    g_autofree char *text = test_read_file(path);
    return g_strconcat(result.err, text, NULL);
}

static void test_texts(void) {
    test_write_file("s.ari", ALL "def twice(x) = 2 * got_total(x)\n"
                                 "with run foreach proc compute a = twice(C)\n"
                                 "with run foreach proc compute b = a + 1\n"
                                 "with run foreach proc compute kept = sum(got_nans(C))\n");
    g_autofree char *sheet = export_text("s.csv", "--sheet=run", NULL);
    assert_contains(sheet, "computed from your data (a, b)");
    assert_contains(sheet, ",nans,infinities,got_nans,got_infinities,kept\n");
    g_autofree char *whole = export_text("s.csv", "--sheet=run", "--with-data");
    assert_contains(whole, ",0xfedcba9876543210,");
    assert_contains(whole, ",8642.5,8643.5,");
    g_autofree char *json = export_text("t.json", "--format=perfetto", NULL);
    g_assert_null(strstr(json, "digest"));
    g_autofree char *whole_json = export_text("t.json", "--format=perfetto", "--with-data");
    assert_contains(whole_json, "\"got_digest\":\"0xfedcba9876543210\"");
    g_autofree char *messages = export_text("m.csv", "--messages", NULL);
    assert_contains(messages, ",status\n");
    g_autofree char *whole_messages = export_text("m.csv", "--messages", "--with-data");
    assert_contains(whole_messages, ",paired,0x0000000000000003,0,0\n");
}

static void test_own_names(void) {
    g_autoptr(ClewHistory) history =
        test_history("pid,type,Total,digest,nans,clew:total 0,U,NA,abc,3,7 0,U,2,0x10,4,8");
    assert_ends_with(history, ALL "print total(leaf); print digest(leaf); print nans(leaf)",
                     "[NA, 2]\n[abc, 0x10]\n[3, 4]\n");
    g_autoptr(ClewHistory) copy = export("history.csv", "own.csv", NULL);
    assert_ends_with(copy, ALL "print total(leaf); print digest(leaf)", "[NA, 2]\n[abc, 0x10]\n");
    g_autoptr(ClewHistory) run = clew_history_open("run.clew", NULL, NULL);
    assert_ends_with(run, "def total(n) = if(n > 0, n + total(n - 1), 0)\nprint total(3)", "6\n");
    assert_ends_with(run, ALL "with run foreach proc compute total = count(W)\nprint total(proc)",
                     "[42, 42]\n");
    assert_ends_with(
        run, "ch least = W R\npch p = least onall PROCS\nmatch m = p\nprint count(least)", "2\n");
}

static void test_bad_cells(void) {
    static const char *const cases[][2] = {
        {"pid,type,clew:digest\n0,U,0x12345678901234567\n", "at most 16 hexadecimal digits"},
        {"pid,type,clew:nans\n0,U,-1\n", "a whole number"},
        {"pid,type,clew:total\n0,U,much\n", "must be a number"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        test_write_file("bad.csv", cases[i][0]);
        g_auto(TestResult) result = test_clew("info", "bad.csv");
        assert_contains(result.err, "bad.csv:2: ");
        assert_contains(result.err, cases[i][1]);
    }
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    clew_history_unref(write_bundle("run.clew", write_exchanges));
    g_test_add_func("/contents/streams", test_streams);
    g_test_add_func("/contents/overhead", test_overhead);
    g_test_add_func("/contents/damage", test_damage);
    g_test_add_func("/contents/exports", test_exports);
    g_test_add_func("/contents/texts", test_texts);
    g_test_add_func("/contents/own-names", test_own_names);
    g_test_add_func("/contents/bad-cells", test_bad_cells);
    return test_run();
}
