/* Event tables and scripts as people and spreadsheets save them. */
#include "histories.h"

static const char clean[] = "pid,type,peer,tag,bytes,time,name,note\n"
                            "0,W,1,7,1024,0.5,,café\n"
                            "1,R,0,7,1024,1.25,,\"a, b\"\n"
                            "0,C,,,,1500.5,barrier,\n"
                            "1,C,,,,1500.5,barrier,\n";

static const char *const respelt[] = {
    /* Semicolons, decimal commas, points between thousands, and Excel's hint. */
    "sep=;\r\npid;type;peer;tag;bytes;time;name;note\r\n0;W;1;7;1.024;0,5;;café\r\n"
    "1;R;0;7;1024;1,250;;a, b\r\n0;C;;;;1.500,5;barrier;\r\n1;C;;;;1 500,5;barrier;\r\n",
    /* Tabs, old Mac line ends, other names, another order, no last line end. */
    "note\tTYPE\tRank\tPeer\tTag\tBytes\tTime\tOP\rcafé\tsend\t0\t1\t7\t1024\t0.5\r"
    "a, b\tRecv\t1\t0\t7\t1024\t1.25\r\tc\t0\t\t\t\t1500.5\tBarrier\r\tc\t1\t\t\t\t1500.5\tBARRIER",
    /* Titles, empty rows and columns, stray blanks, reals for integers, a comment. */
    "\"Run 3, by rank\n,,,\nType of run: 2\" disks\n\n pid , type,peer,tag,bytes,time,name,note,,\n"
    ",,,,,,,,,\n 0.0, w ,1.00,7.0,1.024E3,.5,,café\u00a0,,\n# half way\n"
    "\"1\",\" R \",\"0\",7,\"1,024\",\"1.25\",,\"a, "
    "b\"\n\n0,C,,,,\"1,500.50\",barrier\n1,C,,,,1500.5,barrier\n,,\n",
    /* From R: row numbers and NA. */
    "\"\",\"pid\",\"type\",\"peer\",\"tag\",\"bytes\",\"time\",\"name\",\"note\",\"id\","
    "\"pending\"\n"
    "\"1\",0,\"W\",1,7,1024,0.5,NA,\"café\",3,FALSE\n\"2\",1,\"R\",0,7,1024,1.25,NA,\"a, "
    "b\",3.0,FALSE\n"
    "\"3\",0,\"C\",NA,NA,NA,1500.5,\"barrier\",,NA,NA\n\"4\",1,\"C\",NA,NA,NA,1500.5,\"barrier\",,"
    "NA,NA\n",
    /* One file for each rank, joined, with commas for both purposes. */
    "\ufeffpid,type,peer,tag,bytes,time,name,note\n0,W,1,7,1024,\"0,5\",,café\n0,C,,,,\"1500,5\","
    "barrier\n"
    "\ufeffpid,type,peer,tag,bytes,time,name,note\n1,R,0,7,1024,\"1,25\",,\"a, "
    "b\"\n1,C,,,,\"1500,5\",barrier\n",
};

static ClewHistory *history_of(const char *text) {
    test_write_file("t.csv", text);
    return open_history("t.csv");
}

static void test_clean(void) {
    g_autoptr(ClewHistory) history = history_of(clean);
    g_autofree char *partners = list_partners(history);
    g_assert_cmpstr(partners, ==, "2 3 0 1");
    assert_field(history, "time", "0.5 1500.5 1.25 1500.5");
    assert_field(history, "note", "café nil a, b nil");
}

static void test_spellings(void) {
    g_autoptr(ClewHistory) expected = history_of(clean);
    for (gsize i = 0; i < G_N_ELEMENTS(respelt); i++) {
        g_autoptr(ClewHistory) history = history_of(respelt[i]);
        assert_same_history(expected, history);
    }
}

static void write_encoded(const char *path, const char *text, const char *charset,
                          gboolean marked) {
    g_autofree char *whole = g_strconcat(marked ? "\ufeff" : "", text, NULL);
    gsize size;
    g_autofree char *bytes = g_convert(whole, -1, charset, "UTF-8", NULL, &size, NULL);
    g_assert_nonnull(bytes);
    test_write_bytes(path, bytes, size);
}

static const struct {
    const char *charset;
    gboolean marked;
    guint faulty_line; /* of a text whose second line is the first that is not ASCII */
} encodings[] = {
    {"UTF-16LE", TRUE, 1}, {"UTF-16BE", TRUE, 1}, {"UTF-16LE", FALSE, 1}, {"UTF-16BE", FALSE, 1},
    {"UTF-32LE", TRUE, 1}, {"CP1252", FALSE, 2},  {"CP850", FALSE, 2},    {"MACINTOSH", FALSE, 2},
};

/* The file `in` is an argument. */
static void assert_takes_only_utf8(const char *text, const char *const arguments[3]) {
    write_encoded("in", text, "UTF-8", TRUE);
    g_auto(TestResult) marked = test_clew(arguments[0], arguments[1], arguments[2]);
    g_assert_null(strstr(marked.err, "UTF-8"));
    for (gsize i = 0; i < G_N_ELEMENTS(encodings); i++) {
        write_encoded("in", text, encodings[i].charset, encodings[i].marked);
        g_auto(TestResult) result = test_clew(arguments[0], arguments[1], arguments[2]);
        g_autofree char *expected = g_strdup_printf(
            "in:%u: the text is not UTF-8. Convert it with `iconv", encodings[i].faulty_line);
        assert_contains(result.err, expected);
        g_assert_cmpint(result.status, ==, 2);
    }
}

static void test_encodings(void) {
    g_autoptr(ClewHistory) expected = history_of(clean);
    write_encoded("t.csv", clean, "UTF-8", TRUE);
    g_autoptr(ClewHistory) marked = open_history("t.csv");
    assert_same_history(expected, marked);
    static const char *const traces[] = {
        clean,
        "Run 3\rcafé\rpid,type\r0,U\r",
        "pid,type\n# café\n0,U\n",
        ",pid,type\ncafé,0,U\n",
        "{\"schema_version\": 2,\n\"region_paths\": [\"café\"]}",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(traces); i++)
        assert_takes_only_utf8(traces[i], (const char *[3]){"info", "in"});
    assert_takes_only_utf8("print 1\r\n# Größe\r\n", (const char *[]){"query", "t.csv", "in"});
    assert_takes_only_utf8("a,0,1\né,1,0\n", (const char *[]){"topology", "layout", "in"});
    assert_takes_only_utf8("{\"kind\": \"clew-topology\",\n\"ranks\": [{\"host\": \"é\"}]}",
                           (const char *[]){"topology", "layout", "in"});
}

/* Far into a table, rows are read in chunks. */
static void test_late_wrong_encoding(void) {
    g_autoptr(GString) table = g_string_new("pid,type,note\n");
    for (guint i = 0; i < 100000; i++)
        g_string_append(table, i == 90000 ? "0,U,caf\xe9\n" : "0,U,café\n");
    test_write_file("t.csv", table->str);
    g_autofree char *message = refusal_of("t.csv");
    assert_contains(message, "t.csv:90002: the text is not UTF-8");
}

static void test_scripts(void) {
    test_write_file("t.csv", clean);
    test_write_file("s.ari", "\ufeff# Größe\r\nprint “café”\r\nprint 1 + 2\r\n");
    g_auto(TestResult) result = test_clew("query", "t.csv", "s.ari");
    g_assert_cmpstr(result.out, ==, "café\n3\n");
    g_autofree char *clew = test_build_path("app/clew");
    g_auto(TestResult) piped =
        test_spawn((const char *[]){clew, "query", "t.csv", NULL}, "print 1\nprint \"caf\xe9\"\n");
    assert_contains(piped.err, ":2: the text is not UTF-8");
}

static void test_script_with_mac_line_ends(void) {
    test_write_file("t.csv", clean);
    test_write_file("s.ari", "# the sum\rprint 1 + 2\r");
    g_auto(TestResult) result = test_clew("query", "t.csv", "s.ari");
    g_assert_cmpstr(result.out, ==, "3\n");
}

/* A name that means nothing else finds a user field in any letter case. */
static void test_case_of_user_fields(void) {
    g_autoptr(ClewHistory) history = test_history("PID,TYPE,LEVEL,x,X,COUNT 0,U,3,1,2,9");
    g_autofree char *out = test_query_history(
        history, "match run = REMAINDER; print level(U); print x(U); print X(U); print count(U)");
    assert_contains(out, "\n3\n1\n2\n1\n");
}

static void test_values(void) {
    static const char *const rows[][3] = {
        {"pid,type,bytes\n0,W,\"1,000\"\n0,W,\"1,048,576\"\n0,W,1.000\n0,W,1'024", "bytes",
         "1000 1048576 1 1024"},
        {"pid;type;x\n0;U;1,250\n0;U;\u22122,5\n0;U;1,5E-3", "x", "1.25 -2.5 0.0015"},
        {"pid\ttype\tx\n0\tU\t1.250\n0\tU\t0.5", "x", "1.25 0.5"},
        {"pid;type;time\n0;U;1.250", "time", "1.25"},
        {"pid,type,x\n0,U,10.100.200.101\n0,U,1.2.3\n0,U,NA\n0,U,'tis\n0,U,'=1", "x",
         "10.100.200.101 1.2.3 NA 'tis =1"},
        {"pid,type,comm\n0,C,World\n0,C,SELF\n0,C,Row", "comm", "world self Row"},
        {"pid,type,rank\n0,U,5", "rank", "5"},
        {"# pid,type,name\n0,U,Barrier", "op", "Barrier"},
        {"x,pid,type\n#1,0,U", "x", "#1"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(ClewHistory) history = history_of(rows[i][0]);
        assert_field(history, rows[i][1], rows[i][2]);
    }
}

static void test_refusals(void) {
    static const char *const rows[][2] = {
        {" \n\n", "t.csv: the file is empty"},
        {"pid,type\n", "t.csv: the table has no events"},
        {"Dear all,\nthe run hangs.", "t.csv:1: not a trace"},
        {"Title\npid;kind\n0;W",
         "t.csv:2: not a trace: an event table starts with a header that has a 'type'"},
        {"0,W\npid,type\n1,R", "t.csv:1: an event stands above the header, which is on line 2"},
        {"pid,type,name,op\n", "t.csv:1: column 'op' repeats"},
        {"pid,type\n0,W\ntype,pid\nR,1", "t.csv:3: pid is 'type'"},
        {"pid,type,bytes\n0,W,8\nTotal,,8", "t.csv:3: pid is 'Total'"},
        {"pid,type\n0,W\n,R", "t.csv:3: pid is ''"},
        {"pid,type\n0.5,W", "t.csv:2: pid is '0.5'"},
        {"pid,type\n0,\xe9", "t.csv:2: the text is not UTF-8"},
        {"pid,type,time\n0,W,0,5",
         "t.csv:2: cell 4 has text but its column has no name; a cell with a comma"},
        {"pid,type,time\n0,W,12:30", "t.csv:2: time is '12:30'"},
        {"pid,type,x\n0,U,\"a\nb\"\n0,U,\"open", "t.csv:4: a quote opened"},
        {"pid;type;bytes\n0;W;1.000", "t.csv:2: bytes is '1.000', which is ambiguous"},
        {"pid\ttype\tx\n0\tU\t1,250", "t.csv:2: x is '1,250', which is ambiguous"},
        {"pid;type;time\n0;U;1.250\n0;U;0,5",
         "t.csv:2: time is '1.250', which is ambiguous: on line 3"},
        {"pid,type,x,time\n0,U,\"1,2\",0.5", "t.csv:2: x is '1,2', which is ambiguous"},
        {"pid,type,clew:facts\n0,U,processes 9999999",
         "t.csv:2: clew:facts is 'processes 9999999'"},
        {"pid,type,clew:facts\n0,U,comm 5..2 x", "t.csv:2: clew:facts is"},
        {"pid,type,clew:neighbours\n0,C,{1", "t.csv:2: clew:neighbours is"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        test_write_file("t.csv", rows[i][0]);
        g_autofree char *message = refusal_of("t.csv");
        assert_contains(message, rows[i][1]);
    }
}

static void test_binary(void) {
    test_write_bytes("t.xlsx", "PK\3\4\x14\0\6\0\10\1\2\3", 12);
    g_autofree char *workbook = refusal_of("t.xlsx");
    assert_contains(workbook, "save the sheet as CSV");
    static const char text[] = "pid,type,bytes\n0,W,100\n0,W,10\0\n";
    test_write_bytes("t.csv", text, sizeof text - 1);
    g_autofree char *damaged = refusal_of("t.csv");
    assert_contains(damaged, "t.csv:3: the row holds a NUL byte");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/tables/clean", test_clean);
    g_test_add_func("/tables/spellings", test_spellings);
    g_test_add_func("/tables/encodings", test_encodings);
    g_test_add_func("/tables/late-wrong-encoding", test_late_wrong_encoding);
    g_test_add_func("/tables/scripts", test_scripts);
    g_test_add_func("/tables/script-with-mac-line-ends", test_script_with_mac_line_ends);
    g_test_add_func("/tables/case-of-user-fields", test_case_of_user_fields);
    g_test_add_func("/tables/values", test_values);
    g_test_add_func("/tables/refusals", test_refusals);
    g_test_add_func("/tables/binary", test_binary);
    return test_run();
}
