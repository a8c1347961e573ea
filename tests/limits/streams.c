/* The limits of docs/bundle-format.md. */
#include "../scale/stream-writer.h"
#include "capped.h"

#include "base/limits.h"
#include "format/settings-format.h"

#include <glib/gstdio.h>

#define BUNDLE "run.clew"

/* Rank 0, with one site and the datatype that MPI ignores. */
static StreamWriter begin_bundle(guint n_ranks, ClewCallRole role, const char *op) {
    StreamWriter out = begin_stream(0, n_ranks);
    g_mkdir(BUNDLE, 0777);
    PUT(&out, 0, 0, role, CLEW_FORM_BLOCKING);
    put_text(&out, "call");
    put_text(&out, op);
    end_record(&out, CLEW_RECORD_SITE);
    PUT(&out, 0, 0, 0);
    end_record(&out, CLEW_RECORD_DATATYPE);
    return out;
}

static void end_call(const StreamWriter *out) {
    end_record(out, CLEW_RECORD_ENTER);
    PUT(out, 0, CLEW_OUTCOME_DONE);
    end_record(out, CLEW_RECORD_LEAVE);
}

static void put_numbered(const StreamWriter *out, guint number) {
    g_autofree char *text = g_strdup_printf("n%u", number);
    put_text(out, text);
}

static void test_ranks(void) {
    StreamWriter out = begin_bundle(CLEW_MAX_PROCESSES + 1, CLEW_CALL_TIMED, "");
    end_stream(&out, BUNDLE);
    assert_refused("info " BUNDLE,
                   BUNDLE ": no rank's stream can be read; it has streams that are damaged");
}

static void write_comms(guint n_comms, guint shrinkage) {
    StreamWriter out = begin_bundle(CLEW_MAX_PROCESSES, CLEW_CALL_TIMED, "");
    for (guint i = 0; i < n_comms; i++) {
        PUT(&out, CLEW_OBJECT_COMM, 0, 0, CLEW_MAX_PROCESSES - i * shrinkage, 0, SIGNED(1), 0, 0,
            0);
        end_record(&out, CLEW_RECORD_COMM);
    }
    end_stream(&out, BUNDLE);
}

#define TOO_MANY_RANKS "rank-0.stream: its lists of ranks are longer than the limit"

static void test_lists_of_ranks(void) {
    write_comms(1000, 0);
    assert_prints("query " BUNDLE " -e 'print NPROCS'", "1048576\n");
    write_comms(1000, 1);
    assert_refused("info " BUNDLE, TOO_MANY_RANKS);

    StreamWriter out = begin_bundle(1, CLEW_CALL_COLLECTIVE, "neighbor_alltoall");
    PUT(&out, CLEW_OBJECT_WORLD, 0, 0, 1, 0, 0, 0, 0, CLEW_MAX_PROCESSES, 0, 0, 0);
    end_record(&out, CLEW_RECORD_COMM);
    for (int i = 0; i < 1000; i++) {
        PUT(&out, 0, 0, 0, SIGNED(CLEW_STREAM_NO_ROOT), 0, 0, 0, 0, 0);
        end_call(&out);
    }
    end_stream(&out, BUNDLE);
    assert_refused("info " BUNDLE, TOO_MANY_RANKS);
}

static void test_fields(void) {
    StreamWriter out = begin_bundle(1, CLEW_CALL_EVENT, "");
    for (guint i = 0; i < CLEW_MAX_USER_FIELDS + 7; i++) {
        PUT(&out, 0, 0, 0, 0, CLEW_STORED_INTEGER);
        put_numbered(&out, i);
        PUT(&out, 1);
        end_call(&out);
    }
    end_stream(&out, BUNDLE);
    assert_prints("info " BUNDLE, "fields past the limit of 4,096 names, left out: 7");
}

static void test_texts(void) {
    StreamWriter out = begin_bundle(1, CLEW_CALL_EVENT, "");
    for (guint i = 0; i < 1000000; i++) {
        PUT(&out, 0, 0, 0);
        put_numbered(&out, i);
        end_call(&out);
    }
    end_stream(&out, BUNDLE);
    assert_prints("query " BUNDLE " -e 'match all = REMAINDER; print count(set(op(leaf)))'",
                  "\n1000000\n");
}

/* Each routine calls the next. Their names are those of their module, which is missing. */
static void test_calls(void) {
    enum { DEPTH = 10000 };
    StreamWriter out = begin_bundle(1, CLEW_CALL_TIMED, "");
    g_autofree char *module = g_strnfill(200, 'm');
    put_text(&out, module);
    put_text(&out, "");
    end_record(&out, CLEW_RECORD_MODULE);
    PUT(&out, CLEW_MODULE_TRACE | CLEW_MODULE_CALLPATH, 0);
    end_record(&out, CLEW_RECORD_MEASUREMENT);
    PUT(&out, CLEW_CONTEXT_THREAD, 0, 0);
    end_record(&out, CLEW_RECORD_CONTEXT);
    for (guint i = 1; i <= DEPTH; i++) {
        PUT(&out, CLEW_CONTEXT_ROUTINE, i, 1, i);
        end_record(&out, CLEW_RECORD_CONTEXT);
        PUT(&out, 0, i + 1);
        end_record(&out, CLEW_RECORD_ROUTINE_ENTRY);
    }
    end_stream(&out, BUNDLE);
    assert_prints("info " BUNDLE, "nested over 1,000 deep, left out: 9000");
    assert_prints("query " BUNDLE " -e 'print callpath(descendant(last))'", "... => mmm");
}

static void test_frames(void) {
    StreamWriter out = begin_bundle(1, CLEW_CALL_TIMED, "");
    PUT(&out, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    end_record(&out, CLEW_RECORD_FRAME_BEGIN);
    for (guint i = 0; i < 2000; i++) {
        put_numbered(&out, i);
        PUT(&out, 0, 0, 0, 0, 0, 0, 0, 0);
        end_record(&out, CLEW_RECORD_SCALAR);
        PUT(&out, 0);
        put_text(&out, "r");
        end_record(&out, CLEW_RECORD_REGION_BEGIN);
    }
    PUT(&out, 0);
    end_record(&out, CLEW_RECORD_FRAME_END);
    end_stream(&out, BUNDLE);
    assert_prints("info " BUNDLE, "or past the limit, left out: 982");
    assert_prints("query " BUNDLE " -e 'print count(r)'", "200\n");
}

void add_stream_tests(void) {
    g_test_add_func("/limits/stream/ranks", test_ranks);
    g_test_add_func("/limits/stream/fields", test_fields);
    g_test_add_func("/limits/stream/frames", test_frames);
    add_heavy_test("/limits/stream/lists-of-ranks", test_lists_of_ranks);
    add_slow_test("/limits/stream/texts", test_texts);
    add_heavy_test("/limits/stream/calls", test_calls);
}
