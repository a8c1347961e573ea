/* clew export to .csv, .json and .otf2. */
#include "base/io/files.h"
#include "histories.h"
#include "history/builder.h"

#include "export/export.h"

#include <glib/gstdio.h>

static const char ring[] = "pid,type,peer,tag,bytes,time,duration,call,site\n"
                           "0,W,1,7,8,1,0.5,MPI_Send,ring.c:3\n"
                           "0,W,1,8,16,2,0.5,MPI_Send,ring.c:4\n"
                           "0,W,2,9,4,3,0.25,MPI_Send,ring.c:5\n"
                           "1,R,0,7,8,0.25,0,MPI_Waitall,ring.c:9\n"
                           "1,R,0,8,16,0.25,2.5,MPI_Waitall,ring.c:9\n";

static const char *const awkward_tables[] = {
    /* Ids that cross, an unread message before a read one, words for tags, a lone multicast. */
    "pid,type,id,peer,tag,comm,name\n0,W,a,1,x,3\n0,W,b,1,x,3\n0,W,c,1,x,3\n1,R,c,0,x,3\n1,R,b,0,x,"
    "3\n"
    "0,W,,,-4\n0,M,m\n1,R,m\n2,R,m\n2,M\n1,R,n,0,,,bcast\n2,R,,5,0.5,self\n0,C,,,,,bcast\n1,C,,,,,"
    "bcast",
    /* Pending calls. */
    "pid,type,peer,pending,posted,name,call\n0,P,,,,go,MPI_Pcontrol\n0,W,1,1\n"
    "0,R,1,1,0,,MPI_Waitall\n0,R,,1\n1,C,,1,,barrier\n2,M,,1",
    /* Text that is not what it looks like, and fields named like columns. */
    "pid,type,name,note,user:id,user:Time,user:user:x,'=head,site\n0,U,'=cmd(),'+1,1,0.1,a,b,'-\n"
    "0,U,'@x,'007,2,1e-300,,,/a/b.c:3\n0,U,'NA,\"' padded \",,,,,f.c:03\n0,U,''=x,\"a \"\"b\"\"; "
    "c\",-3\n"
    "0,U,'5,\"'1,024\"\n0,U,'tis,é,,0.30000000000000004\n0,U,,',9223372036854775807",
    /* Non-blocking and neighbourhood collectives, a scan in its communicator's order, and facts. */
    "pid,type,name,comm,posted,peer,clew:neighbours,clew:uncertain,clew:facts\n"
    "0,U,,,,,,,processes 6\n1,U,,,,,,,\"comm 2,1,0 back\"\n2,U,,,,,,,gap 3 lost\n"
    "0,C,scan,back,,,,,host 0..1 n0\n1,C,scan,back,,,,,ending 2 killed\n2,C,scan,back,,,,,command "
    "a 'b c'\n"
    "0,C,neighbor_alltoall,ring,,,{1}\n1,C,neighbor_alltoall,ring,,,\"{0,2}\"\n2,C,neighbor_"
    "alltoall,ring,1,,{1}\n"
    "0,C,reduce,world,1,2\n1,C,reduce,world,1,2\n2,C,reduce,world,,2\n0,W,,,,1,,1\n1,R,,,0,0,,1",
    /* Overlapping, missing and negative times, on two threads. */
    "pid,type,peer,time,duration,wait,thread,call\n0,W,1,-2,5,,0,send it\n0,W,1,1,1,,1,MPI_Isend\n"
    "0,W,1\n1,R,0,3,,0.5\n1,R,0,2,0.000000001,,,MPI_Wait\n1,R,,2,1,,,MPI_Wait\n1,R,0,2,1,,,MPI_"
    "Wait",
    ring,
};

static void assert_reads_back(const ClewHistory *history) {
    g_autoptr(GError) error = NULL;
    clew_export_events(history, "back.csv", NULL, &error);
    g_assert_no_error(error);
    clew_export_otf2(history, "back.otf2", NULL, &error);
    g_assert_no_error(error);
    g_autoptr(ClewHistory) table = open_history("back.csv");
    g_autoptr(ClewHistory) archive = open_history("back.otf2");
    assert_same_history(history, table);
    assert_same_history(history, archive);
    g_free(print_otf2("back.otf2"));
}

static void test_awkward_histories(void) {
    for (gsize i = 0; i < G_N_ELEMENTS(awkward_tables); i++) {
        test_write_file("t.csv", awkward_tables[i]);
        g_autoptr(ClewHistory) history = open_history("t.csv");
        assert_reads_back(history);
    }
}

static void test_order_of_pending_calls(void) {
    g_autoptr(ClewHistory) history = test_history("pid,type,pending 0,R,1 0,W,1 0,C,1");
    assert_exports("history.csv", "-o", "back.csv");
    g_autoptr(ClewHistory) table = open_history("back.csv");
    assert_same_history(history, table);
}

static void test_language_cases(void) {
    g_autofree char *cases = test_source_path("tests/cases");
    g_autoptr(GPtrArray) names = clew_list_folder(cases);
    g_assert_cmpuint(names->len, >, 10);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(cases, names->pdata[i], "events.csv", NULL);
        g_autoptr(ClewHistory) history = strstr(path, "error-cycle") ? NULL : open_history(path);
        if (history)
            assert_reads_back(history);
    }
}

/* A recorded run may hold collectives in an order that a table may not. */
static void test_broken_cycle(void) {
    g_autoptr(ClewBuilder) builder = clew_builder_new("run", "test");
    guint32 groups[] = {clew_builder_new_group(builder), clew_builder_new_group(builder)};
    for (guint32 i = 0; i < 4; i++)
        clew_builder_join(builder, clew_builder_add(builder, i / 2, CLEW_COLLECTIVE, NULL),
                          groups[(i + i / 2) % 2]);
    g_autoptr(ClewHistory) history = clew_builder_finish(builder, CLEW_CYCLES_BREAK, NULL, NULL);
    g_assert_cmpuint(count_gaps(history, "cycle"), ==, 1);
    assert_reads_back(history);
}

/* With Clew's own attributes renamed, the reader sees what another tool sees. */
static void test_plain_otf2_records(void) {
    g_autoptr(ClewHistory) history = test_history(
        "pid,type,peer,tag,bytes,comm,name,posted,id 0,W,2,1,8,odd 0,W,2,1,16,odd "
        "0,M,0,,4,world,bcast,,m "
        "0,C,2,,4,odd,reduce 1,R,0,,4,world,bcast,,m 2,R,0,1,8,odd 2,R,0,,4,world,bcast,,m "
        "2,R,0,1,16,odd,,1 2,C,2,,4,odd,reduce,2");
    assert_exports("history.csv", "-o", "plain.otf2");
    g_auto(TestResult) sed =
        test_spawn((const char *[]){"sed", "-i", "s/CLEW::/XXXX::/g", "plain.def", NULL}, "");
    g_autoptr(ClewHistory) plain = open_history("plain.otf2");
    assert_field(plain, "thread", "0 0 0 0 0 0 0 0 0");
    static const char *const fields[] = {"pid",   "type", "peer", "tag",
                                         "bytes", "comm", "op",   "posted"};
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_autofree char *expected = list_field(history, fields[i]);
        assert_field(plain, fields[i], expected);
    }
    g_autofree char *partners = list_partners(plain);
    g_assert_cmpstr(partners, ==, "5 7 4,6 8 2 0 2 1 3");
}

static void test_formulas_stay_text(void) {
    test_write_file("t.csv", "pid,type,name,x\n0,U,=1+1,-2\n0,U,@SUM(A1),-x\n0,U,a;=b,+y");
    assert_exports("t.csv", "-o", "out.csv");
    g_autofree char *text = test_read_file("out.csv");
    g_assert_cmpstr(text, ==,
                    "pid,type,id,name,peer,tag,bytes,comm,datatype,thread,call,site,time,duration,"
                    "wait,posted,wildcard,capacity,pending,x,clew:rows\n"
                    "0,U,,\"'=1+1\",,,,,,,,,,,,,,,,-2,3 rows\n"
                    "0,U,,\"'@SUM(A1)\",,,,,,,,,,,,,,,,\"'-x\",\n"
                    "0,U,,\"a;=b\",,,,,,,,,,,,,,,,\"'+y\",\n");
    g_autoptr(ClewHistory) history = open_history("out.csv");
    assert_field(history, "op", "=1+1 @SUM(A1) a;=b");
}

static void test_messages(void) {
    test_write_file("t.csv", ring);
    assert_exports("t.csv", "--messages", "-o", "out.csv");
    g_autofree char *text = test_read_file("out.csv");
    g_assert_cmpstr(text, ==,
                    "id,source,destination,tag,bytes,comm,op,send_time,send_end,receive_time,"
                    "receive_end,send_site,receive_site,status\n"
                    "0,0,1,7,8,,,1,1.5,0.25,0.25,ring.c:3,ring.c:9,paired\n"
                    "1,0,1,8,16,,,2,2.5,0.25,2.75,ring.c:4,ring.c:9,paired\n"
                    "2,0,2,9,4,,,3,3.25,,,ring.c:5,,no receive\n");
    clew_history_unref(test_history("pid,type,id,peer 0,M,m 1,R,m 2,R,m 2,R,,1"));
    assert_exports("history.csv", "--messages", "-o", "out.csv");
    g_autofree char *others = test_read_file("out.csv");
    assert_contains(others,
                    "\n0,0,1,,,,,,,,,,,paired\n0,0,2,,,,,,,,,,,paired\n3,1,2,,,,,,,,,,,no send\n");
}

static void test_sheet(void) {
    clew_history_unref(test_history("pid,type,peer,bytes 0,W,1,8 0,W,2,4"));
    test_write_file("s.ari", "pch out = W+ onall {0}\nmatch run = out\n"
                             "with run foreach proc compute bytes = sum(bytes(W))\n"
                             "with run foreach out compute peers = set(peer(W))\n");
    assert_exports("history.csv", "--script", "s.ari", "--sheet", "run", "-o", "out.csv");
    g_autofree char *text = test_read_file("out.csv");
    g_assert_cmpstr(text, ==,
                    "path,name,index,shape,pid,type,peer,bytes,posted,peers\n"
                    "run,run,0,0,,,,,,\n"
                    "run/out[0],out,0,0,,,,,,\"{1,2}\"\n"
                    "run/out[0]/proc[0],proc,0,0,0,,,12,,\n"
                    "run/out[0]/proc[0]/W[0],W,0,0,0,W,1,8,0,\n"
                    "run/out[0]/proc[0]/W[1],W,1,0,0,W,2,4,1,\n");
    g_auto(TestResult) result =
        test_clew("export", "history.csv", "--script", "s.ari", "--sheet", "rnu", "-o", "out.csv");
    g_assert_cmpint(result.status, ==, 2);
    assert_contains(result.err, "no match named 'rnu'; it has run");
}

static gint64 nanoseconds(json_object *event, const char *member) {
    return llround(json_object_get_double(json_object_object_get(event, member)) * 1000);
}

static gboolean has(json_object *event, const char *member, const char *text) {
    return !g_strcmp0(json_object_get_string(json_object_object_get(event, member)), text);
}

static gboolean agree(json_object *one, json_object *other, const char *member) {
    return json_object_equal(json_object_object_get(one, member),
                             json_object_object_get(other, member));
}

/* The innermost slice around a flow's event, as a viewer binds it: of those that the file has
 * before it. Slices must nest. */
static json_object *slice_around(json_object *events, json_object *flow) {
    json_object *best = NULL;
    for (gsize i = 0; json_object_array_get_idx(events, i) != flow; i++) {
        json_object *slice = json_object_array_get_idx(events, i);
        gint64 offset = nanoseconds(flow, "ts") - nanoseconds(slice, "ts");
        if (has(slice, "ph", "X") && agree(slice, flow, "pid") && agree(slice, flow, "tid") &&
            offset >= 0 && offset < nanoseconds(slice, "dur") &&
            (!best || nanoseconds(slice, "dur") < nanoseconds(best, "dur")))
            best = slice;
    }
    g_assert_nonnull(best);
    return best;
}

/* Checks that each arrow runs forward, and returns the times at which they end. */
static char *export_arrows(const char *table) {
    test_write_file("t.csv", table);
    assert_exports("t.csv", "-o", "out.json");
    json_object *trace = json_object_from_file("out.json");
    json_object *events = json_object_object_get(trace, "traceEvents");
    GString *ends = g_string_new(NULL);
    for (gsize i = 0; i < json_object_array_length(events); i++) {
        json_object *start = json_object_array_get_idx(events, i);
        json_object *end = json_object_array_get_idx(events, i + 1);
        if (!has(start, "ph", "s"))
            continue;
        g_assert_true(has(end, "ph", "f") && has(end, "bp", "e") && agree(start, end, "id"));
        json_object *arrival = slice_around(events, end);
        g_assert_cmpint(nanoseconds(slice_around(events, start), "ts"), <,
                        nanoseconds(arrival, "ts"));
        g_string_append_printf(ends, "%" G_GINT64_FORMAT " ", nanoseconds(arrival, "ts"));
    }
    json_object_put(trace);
    return g_string_free(ends, FALSE);
}

static void test_trace_events(void) {
    g_autofree char *early = export_arrows(ring);
    g_assert_cmpstr(early, ==, "2749999998 2749999999 ");
    g_autofree char *timeless =
        export_arrows("pid,type,id,name\n0,M,m,\"a\"\"\\\"\n1,R,m\n2,R,m\n2,W,w\n0,R,w");
    g_assert_cmpstr(timeless, ==, "3499 1499 1499 ");
    g_autofree char *skewed = export_arrows("pid,type,peer,time\n0,W,1,5\n1,R,0,1");
    g_assert_cmpstr(skewed, ==, "5000000001 ");
    for (gsize i = 0; i < G_N_ELEMENTS(awkward_tables); i++)
        g_free(export_arrows(awkward_tables[i]));
}

/* A limit on file size stands in for a full disk. */
static void test_failure_leaves_nothing(void) {
    static const char *const outputs[] = {"full/x.csv", "full/x.json", "full/x.otf2",
                                          "full/x.clewz"};
    g_autoptr(GString) big = g_string_new("pid,type,peer,bytes\n");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 5000; i++)
        g_string_append_printf(big, "0,W,1,%u\n", g_rand_int(random));
    test_write_file("big.csv", big->str);
    test_write_file("t.csv", ring);
    g_autoptr(ClewHistory) earlier = open_history("t.csv");
    g_autofree char *clew = test_build_path("app/clew");
    g_assert_no_errno(g_mkdir("full", 0777));
    for (gsize i = 0; i < G_N_ELEMENTS(outputs); i++) {
        assert_exports("t.csv", "-o", outputs[i]);
        g_autofree char *before = list_folder("full");
        g_auto(TestResult) result =
            test_spawn((const char *[]){"prlimit", "--fsize=8192", clew, "export", "big.csv", "-o",
                                        outputs[i], NULL},
                       "");
        g_autofree char *after = list_folder("full");
        g_assert_cmpint(result.status, ==, 2);
        assert_contains(result.err, outputs[i]);
        g_assert_cmpstr(before, ==, after);
        g_autoptr(ClewHistory) kept = strstr(outputs[i], "json") ? NULL : open_history(outputs[i]);
        if (kept)
            assert_same_history(earlier, kept);
    }
}

static void cancel_at_the_end(const char *stage G_GNUC_UNUSED, double fraction,
                              gpointer cancellable) {
    if (fraction >= 1)
        g_cancellable_cancel(cancellable);
}

static void test_cancelling_leaves_nothing(void) {
    static ClewExportFunc *const writers[] = {clew_export_events, clew_export_messages,
                                              clew_export_trace_events, clew_export_otf2};
    g_autoptr(ClewHistory) history = test_history("pid,type,peer 0,W,1 1,R,0");
    g_assert_no_errno(g_mkdir("cancelled", 0777));
    for (gsize i = 0; i < G_N_ELEMENTS(writers); i++) {
        g_autoptr(GCancellable) cancellable = g_cancellable_new();
        g_autoptr(GError) error = NULL;
        writers[i](history, "cancelled/x.otf2",
                   &(ClewProgress){cancellable, cancel_at_the_end, cancellable}, &error);
        g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
        g_autofree char *left = list_folder("cancelled");
        g_assert_cmpstr(left, ==, "");
    }
}

static void test_misuse(void) {
    static const char *const rows[][5] = {
        {"ending in .csv", "t.csv"},
        {"ending in .csv", "t.csv", "-o", "out.txt"},
        {"would replace the trace", "t.csv", "-o", "./t.csv"},
        {"keep all with --with-command", "t.csv", "--format=pack", "-o", "t.csv"},
        {"write a .csv file", "t.csv", "--messages", "-o", "out.json"},
        {"no session is saved", "t.csv", "--sheet=run", "-o", "out.csv"},
        {"No such file", "t.csv", "-o", "nowhere/out.csv"},
        {"No such file", "t.csv", "-o", "nowhere/out.otf2"},
        {"needs the name mine, which is taken", "t.csv", "-o", "mine.otf2"},
        {"must be named NAME.otf2", "t.csv", "-o", ".otf2"},
        {"not a trace", "mine/notes.txt", "-o", "out.clewz"},
    };
    test_write_file("t.csv", ring);
    g_assert_no_errno(g_mkdir("mine", 0777));
    test_write_file("mine/notes.txt", "keep");
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_auto(TestResult) result =
            test_clew("export", rows[i][1], rows[i][2], rows[i][3], rows[i][4]);
        g_assert_cmpint(result.status, ==, 2);
        assert_contains(result.err, rows[i][0]);
    }
    g_assert_true(g_file_test("mine/notes.txt", G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/export/awkward-histories", test_awkward_histories);
    g_test_add_func("/export/order-of-pending-calls", test_order_of_pending_calls);
    g_test_add_func("/export/language-cases", test_language_cases);
    g_test_add_func("/export/broken-cycle", test_broken_cycle);
    g_test_add_func("/export/plain-otf2-records", test_plain_otf2_records);
    g_test_add_func("/export/formulas-stay-text", test_formulas_stay_text);
    g_test_add_func("/export/messages", test_messages);
    g_test_add_func("/export/sheet", test_sheet);
    g_test_add_func("/export/trace-events", test_trace_events);
    g_test_add_func("/export/failure-leaves-nothing", test_failure_leaves_nothing);
    g_test_add_func("/export/cancelling-leaves-nothing", test_cancelling_leaves_nothing);
    g_test_add_func("/export/misuse", test_misuse);
    return test_run();
}
