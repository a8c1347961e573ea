/* What the checks and patterns make of groups and lists of sources in event tables. */
#include "support.h"

typedef struct {
    const char *name;
    const char *table;
    const char *words; /* in the output of `clew check`, or in its error */
} Case;

#define BRIDGE                                                                                     \
    "pid,type,name,peer,bytes,comm,clew:facts\n,,,,,,intercomm 0..1 2..3 x\n"                      \
    ",,,,,,fate 0..3 finished\n"
#define CLEAN "0 errors, 0 warnings"

/* Rank 0 receives from any rank before and after a collective; rank 2 sends after it. */
#define RACE(sources)                                                                              \
    "pid,type,name,peer,wildcard,clew:neighbours\n0,R,,1,1\n0,C,alltoallv\n0,R,,2,1\n"             \
    "1,W,,0\n1,C,alltoallv\n2,C,alltoallv,,," sources "\n2,W,,0\n"

static const Case cases[] = {
    {"sizes-by-group",
     BRIDGE "0,C,allgather,,4,x\n1,C,allgather,,4,x\n2,C,allgather,,8,x\n3,C,allgather,,8,x\n",
     CLEAN},
    {"numbered-comm",
     "pid,type,name,bytes,comm,clew:facts\n0,C,allgather,4,7,intercomm 0 1 7\n1,C,allgather,8,7\n",
     CLEAN},
    {"sizes-within-group",
     BRIDGE "0,C,allgather,,4,x\n1,C,allgather,,4,x\n2,C,allgather,,8,x\n3,C,allgather,,4,x\n",
     "Rank 3: 4 bytes to send"},
    {"no-row-beside-root", BRIDGE "0,C,reduce,0,4,x\n2,C,reduce,0,4,x\n3,C,reduce,0,4,x\n", CLEAN},
    {"empty-row-beside-root",
     BRIDGE "0,C,reduce,0,4,x\n1,C,reduce,,0,x\n2,C,reduce,0,4,x\n3,C,reduce,0,4,x\n", CLEAN},
    {"absent-sender", BRIDGE "0,C,reduce,0,4,x\n2,C,reduce,0,4,x\n",
     "Rank 3 reached MPI_Finalize without the reduce"},
    {"race-without-sources", RACE("{}"), "could have got rank 2's"},
    {"race-with-other-source", RACE("{1}"), "could have got rank 2's"},
    {"no-race-with-source", RACE("{0}"), CLEAN ", 0 notes"},
    {"no-race-without-list", RACE(""), CLEAN ", 0 notes"},
    {"one-group", "pid,type,clew:facts\n0,P,intercomm 0..1 bridge\n",
     "case.csv:2: clew:facts is 'intercomm 0..1 bridge'"},
};

static void test_case(gconstpointer data) {
    const Case *tested = data;
    test_write_file("case.csv", tested->table);
    g_auto(TestResult) check = test_clew("check", "case.csv");
    g_autofree char *output = g_strconcat(check.out, check.err, NULL);
    assert_contains(output, tested->words);
}

static void test_patterns(void) {
    g_autoptr(ClewHistory) history = test_open_table(
        "pid,type,name,comm,clew:facts\n0,C,barrier,x,\"intercomm 1 0,2 x\"\n"
        "1,C,barrier,x\n2,C,barrier,x\n0,C,barrier,x\n1,C,barrier,x\n2,C,barrier,x\n");
    g_autofree char *printed = test_query_history(history, "pch step = C onall PROCS\n"
                                                           "match run = < step step >\n"
                                                           "print pid(partner(C[0]))\n"
                                                           "print closed(step)\n");
    assert_contains(printed, "[1, 2]\n[1, 1]\n");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/check/collectives/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_case);
    }
    g_test_add_func("/check/collectives/patterns", test_patterns);
    return test_run();
}
