/* The one-sided and file records of OTF2 archives. */
#include "otf2-fixture.h"

static void test_fences(void) {
    Fixture fixture = begin_archive();
    for (guint rank = 0; rank < N_RANKS; rank++) {
        static const OTF2_CollectiveOp ops[] = {OTF2_COLLECTIVE_OP_CREATE_HANDLE,
                                                OTF2_COLLECTIVE_OP_BARRIER};
        for (gsize i = 0; i < G_N_ELEMENTS(ops); i++)
            OTF2_EvtWriter_RmaCollectiveEnd(fixture.threads[rank], NULL, 1100, ops[i],
                                            OTF2_RMA_SYNC_LEVEL_PROCESS, WORLD,
                                            OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
        collective_at(fixture.threads[rank], 1200, OTF2_COLLECTIVE_OP_ALLREDUCE, WORLD,
                      OTF2_COLLECTIVE_ROOT_NONE);
    }
    g_autoptr(ClewHistory) history = end_archive(&fixture, TRUE);
    assert_field(history, "op", "win_fence allreduce win_fence allreduce win_fence allreduce");
    assert_field(history, "comm", "win1 world win1 world win1 world");
    assert_partners(history, "2,4 3,5 0,4 1,5 0,2 1,3");
    assert_survives_exports(history);
    g_autofree char *printed = print_otf2("ring.otf2");
    g_assert_cmpuint(count_text(printed, "RMA_COLLECTIVE_END"), ==, N_RANKS);
}

static void assert_handovers(const ClewHistory *history, const char *expected) {
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < history->handovers_in->len; i++) {
        ClewEdge edge = g_array_index(history->handovers_in, ClewEdge, i);
        g_string_append_printf(found, "%s%u>%u", i ? " " : "", edge.from, edge.to);
    }
    g_assert_cmpstr(found->str, ==, expected);
    g_assert_cmpuint(history->gaps->len, ==, 0);
}

static void sync_at(OTF2_EvtWriter *out, OTF2_RegionRef region, guint64 time,
                    OTF2_RmaSyncLevel level, OTF2_GroupRef group) {
    CALL(out, region, time, time + 50,
         OTF2_EvtWriter_RmaGroupSync(out, NULL, time + 50, level, WORLD, group));
}

/* Group 1 has ranks 2 and 0, and group 3 has rank 1. */
static void test_epochs(void) {
    Fixture fixture = begin_archive();
    OTF2_EvtWriter **out = fixture.threads;
    sync_at(out[1], START, 1100, OTF2_RMA_SYNC_LEVEL_PROCESS, 1);
    OTF2_EvtWriter_RmaPut(out[1], NULL, 1200, WORLD, 2, 8, 0);
    sync_at(out[1], COMPLETE, 1300, OTF2_RMA_SYNC_LEVEL_PROCESS, 1);
    for (guint rank = 0; rank < N_RANKS; rank += 2) {
        sync_at(out[rank], POST, 1120, OTF2_RMA_SYNC_LEVEL_PROCESS, 3);
        sync_at(out[rank], TEST, 1200, OTF2_RMA_SYNC_LEVEL_NONE, 3);
        sync_at(out[rank], TEST, 1400, OTF2_RMA_SYNC_LEVEL_PROCESS, 3);
    }
    g_autoptr(ClewHistory) history = end_archive(&fixture, TRUE);
    assert_field(
        history, "op",
        "win_post win_wait win_start win_start put win_complete win_complete win_post win_wait");
    assert_field(history, "peer", "1 1 2 0 2 2 0 1 1");
    assert_handovers(history, "6>1 7>2 0>3 7>5 0>6 5>8");
    assert_survives_exports(history);
}

static void test_locks(void) {
    Fixture fixture = begin_archive();
    OTF2_EvtWriter **out = fixture.threads;
    OTF2_EvtWriter_RmaRequestLock(out[0], NULL, 1100, WORLD, 2, 0, OTF2_LOCK_EXCLUSIVE);
    OTF2_EvtWriter_RmaAcquireLock(out[0], NULL, 1100, WORLD, 2, 0, OTF2_LOCK_EXCLUSIVE);
    CALL(out[0], FETCH, 1200, 1200,
         OTF2_EvtWriter_RmaAtomic(out[0], NULL, 1200, WORLD, 2,
                                  OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE, 4, 4, 77));
    CALL(out[0], FLUSH, 1300, 1300,
         OTF2_EvtWriter_RmaOpCompleteRemote(out[0], NULL, 1300, WORLD, 77));
    OTF2_EvtWriter_RmaReleaseLock(out[0], NULL, 1400, WORLD, 2, 0);
    OTF2_EvtWriter_RmaRequestLock(out[1], NULL, 1500, WORLD, OTF2_UNDEFINED_UINT32, 0,
                                  OTF2_LOCK_SHARED);
    OTF2_EvtWriter_RmaGet(out[1], NULL, 1600, WORLD, 2, 16, 0);
    OTF2_EvtWriter_RmaReleaseLock(out[1], NULL, 1700, WORLD, OTF2_UNDEFINED_UINT32, 0);
    g_autoptr(ClewHistory) history = end_archive(&fixture, TRUE);
    assert_field(
        history, "op",
        "win_lock_exclusive fetch_and_op win_flush win_unlock win_lock_all get win_unlock_all");
    assert_field(history, "peer", "2 2 2 2 nil 2 nil");
    assert_field(history, "bytes", "nil 4 nil nil nil 16 nil");
    assert_handovers(history, "3>4");
    assert_survives_exports(history);
}

/* Each rank has a handle of its own. What lies outside MPI's calls is no event. */
static void test_files(void) {
    Fixture fixture = begin_archive();
    for (guint rank = 0; rank < N_RANKS; rank++) {
        OTF2_EvtWriter *out = fixture.threads[rank];
        CALL(out, WRITE_ALL, 1100, 1200,
             OTF2_EvtWriter_IoOperationBegin(out, NULL, 1100, rank, OTF2_IO_OPERATION_MODE_WRITE,
                                             OTF2_IO_OPERATION_FLAG_COLLECTIVE, 10 + rank, 0));
        OTF2_EvtWriter_IoOperationBegin(out, NULL, 1300, rank, OTF2_IO_OPERATION_MODE_READ, 0, 1,
                                        1);
    }
    g_autoptr(ClewHistory) history = end_archive(&fixture, TRUE);
    assert_field(history, "op", "write file_write_all write file_write_all write file_write_all");
    assert_field(history, "bytes", "10 nil 11 nil 12 nil");
    assert_field(history, "comm", "file1 file1 file1 file1 file1 file1");
    assert_partners(history, "- 3,5 - 1,5 - 1,3");
    assert_survives_exports(history);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/otf2/fences", test_fences);
    g_test_add_func("/otf2/epochs", test_epochs);
    g_test_add_func("/otf2/locks", test_locks);
    g_test_add_func("/otf2/files", test_files);
    return test_run();
}
