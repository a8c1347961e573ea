/* The profile and the notes on waiting, on streams and tables whose times are known. */
#include "../scale/stream-writer.h"
#include "formats/formats.h"
#include "formats/json-walk.h"
#include "support.h"

#include <glib/gstdio.h>

enum { INIT, SENDRECV, ISEND, WAIT, SEND, RECV, PROBE, IPROBE, BARRIER, FINALIZE };
enum { MILLISECOND = 1000000 };

/* Its times are milliseconds. */
typedef struct {
    StreamWriter out;
    guint now;
} Rank;

static Rank begin_rank(guint number) {
    static const struct {
        const char *name;
        ClewCallRole role;
        ClewCallForm form;
    } sites[] = {
        {"MPI_Init", CLEW_CALL_TIMED},
        {"MPI_Sendrecv", CLEW_CALL_EXCHANGE},
        {"MPI_Isend", CLEW_CALL_SEND, CLEW_FORM_IMMEDIATE},
        {"MPI_Wait", CLEW_CALL_COMPLETION},
        {"MPI_Send", CLEW_CALL_SEND},
        {"MPI_Recv", CLEW_CALL_RECEIVE},
        {"MPI_Probe", CLEW_CALL_PROBE},
        {"MPI_Iprobe", CLEW_CALL_PROBE},
        {"MPI_Barrier", CLEW_CALL_COLLECTIVE},
        {"MPI_Finalize", CLEW_CALL_FINALIZE},
    };
    StreamWriter out = begin_stream(number, 2);
    put_text(&out, "a");
    put_text(&out, "");
    end_record(&out, CLEW_RECORD_MODULE);
    for (guint i = 0; i < G_N_ELEMENTS(sites); i++) {
        PUT(&out, 1, i + 1, sites[i].role, sites[i].form);
        put_text(&out, sites[i].name);
        put_text(&out, i == BARRIER ? "barrier" : "");
        end_record(&out, CLEW_RECORD_SITE);
    }
    PUT(&out, 1);
    put_text(&out, "MPI_BYTE");
    PUT(&out, 0);
    end_record(&out, CLEW_RECORD_DATATYPE);
    PUT(&out, CLEW_OBJECT_WORLD, 0, 0, 2, 0, SIGNED(1), 0, 0, 0);
    end_record(&out, CLEW_RECORD_COMM);
    PUT(&out, MILLISECOND, (guint64)MILLISECOND << CLEW_RATE_BITS);
    end_record(&out, CLEW_RECORD_CLOCK);
    return (Rank){out};
}

static guint64 step(Rank *rank, guint time) {
    guint ticks = time - rank->now;
    rank->now = time;
    return ticks;
}

#define RECORD(rank, type, time, ...)                                                              \
    (put_numbers(&(rank)->out, (guint64[]){step(rank, time)}, 1), PUT(&(rank)->out, __VA_ARGS__),  \
     end_record(&(rank)->out, type))
#define ENTER(rank, time, ...) RECORD(rank, CLEW_RECORD_ENTER, time, __VA_ARGS__)
#define LEAVE(rank, time, ...) RECORD(rank, CLEW_RECORD_LEAVE, time, __VA_ARGS__)
#define MESSAGE(peer, bytes) 0, SIGNED(peer), 0, bytes, 0
#define GOT(peer, bytes) CLEW_OUTCOME_DONE, SIGNED(peer), 0, bytes
#define DONE CLEW_OUTCOME_DONE

static void miss(Rank *rank, guint entry, guint exit, guint64 count) {
    ENTER(rank, entry, IPROBE, MESSAGE(1, 0));
    PUT(&rank->out, step(rank, exit));
    g_string_append_len(rank->out.body, (const char *)&(guint64){GUINT64_TO_LE(count)}, 8);
    end_record(&rank->out, CLEW_RECORD_MISS);
}

static void finalize_with_callback(Rank *rank, guint entry, guint barrier) {
    ENTER(rank, entry, FINALIZE);
    ENTER(rank, barrier, BARRIER, 0, SIGNED(CLEW_STREAM_NO_ROOT), 0, 0, 0, 0, 0);
    LEAVE(rank, 412, DONE);
    LEAVE(rank, 420, DONE);
}

static void write_waiting_rank(Rank *rank) {
    ENTER(rank, 0, INIT);
    LEAVE(rank, 10, DONE);
    ENTER(rank, 10, SENDRECV, MESSAGE(1, 8), MESSAGE(1, 99));
    LEAVE(rank, 60, GOT(1, 16));
    ENTER(rank, 60, ISEND, MESSAGE(1, 800));
    LEAVE(rank, 61, DONE, 1);
    ENTER(rank, 61, WAIT, 0, 1, 1);
    LEAVE(rank, 165, DONE, 0, 0, 0, 0);
    ENTER(rank, 165, PROBE, MESSAGE(1, 0));
    LEAVE(rank, 270, GOT(1, 4));
    ENTER(rank, 270, RECV, MESSAGE(1, 4));
    LEAVE(rank, 271, GOT(1, 4));
    miss(rank, 271, 272, 100000); /* it spins */
    ENTER(rank, 371, IPROBE, MESSAGE(1, 0));
    LEAVE(rank, 372, GOT(1, 2));
    ENTER(rank, 372, RECV, MESSAGE(1, 2));
    LEAVE(rank, 373, GOT(1, 2));
    miss(rank, 373, 374, 5); /* it works between its polls */
    finalize_with_callback(rank, 400, 402);
}

static void write_late_rank(Rank *rank) {
    ENTER(rank, 0, INIT);
    LEAVE(rank, 10, DONE);
    ENTER(rank, 50, SENDRECV, MESSAGE(0, 16), MESSAGE(0, 99));
    LEAVE(rank, 60, GOT(0, 8));
    ENTER(rank, 160, RECV, MESSAGE(0, 800));
    LEAVE(rank, 165, GOT(0, 800));
    ENTER(rank, 265, SEND, MESSAGE(0, 4));
    LEAVE(rank, 266, DONE);
    ENTER(rank, 370, SEND, MESSAGE(0, 2));
    LEAVE(rank, 371, DONE);
    finalize_with_callback(rank, 405, 410);
}

/* It is killed at 1000. */
static void write_hung_rank(Rank *rank) {
    ENTER(rank, 0, INIT);
    LEAVE(rank, 10, DONE);
    ENTER(rank, 100, RECV, MESSAGE(rank->out.rank ? 0 : 1, 4));
    ClewStreamHeader *header = (ClewStreamHeader *)rank->out.stream->str;
    header->ending_time = GUINT64_TO_LE(1001 * (guint64)MILLISECOND);
}

static void write_bundle(const char *path, void (*first)(Rank *), void (*second)(Rank *)) {
    g_assert_no_errno(g_mkdir(path, 0777));
    for (guint number = 0; number < 2; number++) {
        Rank rank = begin_rank(number);
        (number ? second : first)(&rank);
        end_stream(&rank.out, path);
    }
}

/* A line for each row, with its values in order. */
static void assert_rows(const char *trace, const char *keys, const char *expected) {
    g_auto(TestResult) result = test_clew("profile", trace, "--by", keys, "--json");
    g_assert_cmpstr(result.err, ==, "");
    g_autoptr(json_object) all = json_tokener_parse(result.out);
    json_object *rows = json_object_object_get(all, "rows");
    g_autoptr(GString) text = g_string_new(NULL);
    for (gsize i = 0; i < json_object_array_length(rows); i++) {
        json_object_object_foreach(json_object_array_get_idx(rows, i), key, value) {
            if (clew_json_is_number(value))
                g_string_append_printf(text, "%s=%g ", key, json_object_get_double(value));
            else
                g_string_append_printf(text, "%s ", value ? json_object_get_string(value) : "null");
        }
        text->str[text->len - 1] = '\n';
    }
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_calls(void) {
    assert_rows("late.clew", "rank,call,comm",
                "rank=0 MPI_Probe world count=1 seconds=0.105 wait=0.1 bytes=0\n"
                "rank=0 MPI_Wait world count=1 seconds=0.104 wait=0.099 bytes=0\n"
                "rank=0 MPI_Iprobe world count=100001 seconds=0.101 wait=0.099 bytes=0\n"
                "rank=0 MPI_Sendrecv world count=1 seconds=0.05 wait=0.04 bytes=24\n"
                "rank=1 MPI_Finalize null count=1 seconds=0.013 wait=0 bytes=0\n"
                "rank=0 MPI_Barrier world count=1 seconds=0.01 wait=0.008 bytes=0\n"
                "rank=0 MPI_Init null count=1 seconds=0.01 wait=0 bytes=0\n"
                "rank=0 MPI_Finalize null count=1 seconds=0.01 wait=0 bytes=0\n"
                "rank=1 MPI_Init null count=1 seconds=0.01 wait=0 bytes=0\n"
                "rank=1 MPI_Sendrecv world count=1 seconds=0.01 wait=0 bytes=24\n"
                "rank=1 MPI_Recv world count=1 seconds=0.005 wait=0 bytes=800\n"
                "rank=0 MPI_Recv world count=2 seconds=0.002 wait=0 bytes=6\n"
                "rank=1 MPI_Send world count=2 seconds=0.002 wait=0 bytes=6\n"
                "rank=1 MPI_Barrier world count=1 seconds=0.002 wait=0 bytes=0\n"
                "rank=0 MPI_Iprobe null count=5 seconds=0.001 wait=0 bytes=0\n"
                "rank=0 MPI_Isend world count=1 seconds=0.001 wait=0 bytes=800\n");
}

static void test_spread(void) {
    assert_rows("late.clew", "comm",
                "world count=100013 seconds=0.392 wait=0.346 bytes=1660 "
                "least=0.019 mean=0.196 most=0.373 most_rank=0\n"
                "null count=9 seconds=0.044 wait=0 bytes=0 "
                "least=0.021 mean=0.022 most=0.023 most_rank=1\n");
    g_auto(TestResult) result = test_clew("profile", "late.clew");
    assert_contains(result.out,
                    "MPI took 51.9% of the run: 436 ms of 840 ms, summed over 2 ranks.\n"
                    "A rank's share is from 10.0% to 93.8%, the most on rank 0.\n"
                    "Without starting and ending MPI, it took 49.3%.\n");
}

static void test_pending(void) {
    write_bundle("hung.clew", write_hung_rank, write_hung_rank);
    assert_rows("hung.clew", "call",
                "MPI_Recv count=2 seconds=1.8 wait=0 bytes=0 "
                "least=0.9 mean=0.9 most=0.9 most_rank=0\n"
                "MPI_Init count=2 seconds=0.02 wait=0 bytes=0 "
                "least=0.01 mean=0.01 most=0.01 most_rank=0\n");
}

static void test_notes(void) {
    g_auto(TestResult) result = test_clew("check", "late.clew");
    assert_contains(result.out, "Late senders cost 100 ms in all, over 1 wait in MPI_Probe at ");
    assert_contains(result.out, "Late senders cost 99 ms in all, over 1 wait in MPI_Iprobe at ");
    assert_contains(result.out, "Late senders cost 40 ms in all, over 1 wait in MPI_Sendrecv at ");
    assert_contains(result.out, "Late receivers cost 99 ms in all, over 1 wait in MPI_Wait at ");
    assert_contains(result.out, "Late arrivals cost 8 ms in all, over 1 wait in MPI_Barrier at ");
    assert_contains(result.out, "The critical path takes 402 ms, on rank 1 (100%).");
}

/* Each event of a Sendrecv has all of its time here. */
static void test_tables(void) {
    test_write_file("timed.csv", "pid,type,peer,bytes,call,time,duration,wait\n"
                                 "0,W,1,8,MPI_Sendrecv,0,4,3\n0,R,1,8,MPI_Sendrecv,0,4,3\n"
                                 "1,W,0,8,MPI_Sendrecv,3,1,0\n1,R,0,8,MPI_Sendrecv,3,1,0\n");
    assert_rows("timed.csv", "rank",
                "rank=0 count=1 seconds=4 wait=3 bytes=16\n"
                "rank=1 count=1 seconds=1 wait=0 bytes=16\n");
    g_auto(TestResult) check = test_clew("check", "timed.csv");
    assert_contains(check.out, "Late senders cost 3 s in all, over 1 wait");
    g_assert_null(strstr(check.out, "Late receivers"));

    test_write_file("bare.csv", "pid,type,peer\n0,W,1\n0,W,1\n0,P,\n1,R,0\n");
    assert_rows("bare.csv", "call", "W count=2 null null bytes=0\nR count=1 null null bytes=0\n");
    g_auto(TestResult) bare = test_clew("profile", "bare.csv");
    assert_contains(bare.out, "It gives no durations, so the time in MPI is unknown.");
}

static void test_bad_keys(void) {
    g_auto(TestResult) unknown = test_clew("profile", "late.clew", "--by", "call,line");
    g_assert_cmpint(unknown.status, ==, 2);
    assert_contains(unknown.err, "unknown key 'line'");
    g_auto(TestResult) none = test_clew("profile", "late.clew", "--by", "");
    g_assert_cmpint(none.status, ==, 2);
}

static void assert_ends_with(const char *script, const char *expected) {
    g_autoptr(ClewHistory) history = clew_history_open("late.clew", NULL, NULL);
    g_autofree char *out = test_query_history(history, script);
    g_assert_cmpstr(out + strlen(out) - MIN(strlen(out), strlen(expected)), ==, expected);
}

static void test_tree(void) {
    assert_ends_with(
        "print seconds(mpi_profile)\nprint wait(proc[0])\nprint sum(calls(MPI_Iprobe))\n"
        "print sum(bytes(callsite))\nprint runtime(proc[1])",
        "0.436\n0.346\n100006\n1660\n0.42\n");
    assert_ends_with("with mpi_profile foreach proc compute busy = seconds - wait\n"
                     "print busy(proc[1])",
                     "0.042\n");
}

static void test_own_names_win(void) {
    assert_ends_with("def f(mpi_profile) = mpi_profile\nprint f(1)", "1\n");
    assert_ends_with("set mpi_profile = {1}\nprint mpi_profile", "{1}\n");
    assert_ends_with("pch p = ANY* onall PROCS\nmatch run = p\nprint seconds(mpi_profile)\n"
                     "with proc foreach proc compute n = count(leaf)\nprint n(proc[0])",
                     "6\n");
    assert_ends_with("print seconds(mpi_profile)\nch mpi_profile = W R\n"
                     "pch p = mpi_profile onall PROCS\nmatch run = p\n"
                     "with mpi_profile foreach R compute n = bytes\nprint sum(n(R))",
                     "24\n");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    write_bundle("late.clew", write_waiting_rank, write_late_rank);
    g_test_add_func("/profile/calls", test_calls);
    g_test_add_func("/profile/spread", test_spread);
    g_test_add_func("/profile/pending", test_pending);
    g_test_add_func("/profile/notes", test_notes);
    g_test_add_func("/profile/tables", test_tables);
    g_test_add_func("/profile/bad-keys", test_bad_keys);
    g_test_add_func("/profile/tree", test_tree);
    g_test_add_func("/profile/own-names-win", test_own_names_win);
    return test_run();
}
