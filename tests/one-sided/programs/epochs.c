/* Wrong epochs, assertions, places and locks on two ranks, each with its correction. */
#include "scenarios.h"

#include <stdlib.h>

static const int ones[2] = {1, 1};

static MPI_Group other_rank(void) {
    static MPI_Group group = MPI_GROUP_NULL;
    MPI_Group world;
    if (group != MPI_GROUP_NULL)
        return group;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_excl(world, 1, &rank, &group);
    MPI_Group_free(&world);
    return group;
}

static void put(int place) {
    if (rank == 0)
        MPI_Put(ones, 1, MPI_INT, 1, place, 1, MPI_INT, window); /* put */
}

static void no_epoch(void) {
    MPI_Win_fence(faulty ? MPI_MODE_NOSUCCEED : 0, window);
    put(0);
    MPI_Win_fence(0, window);
}

static void unclosed(void) {
    MPI_Win_fence(0, window);
    put(0);
    if (!faulty)
        MPI_Win_fence(0, window);
}

static void mixed(void) {
    MPI_Win_fence(0, window);
    put(0);
    if (!faulty)
        MPI_Win_fence(0, window);
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window); /* mixed */
    MPI_Win_unlock(1, window);
}

static void other_lock(void) {
    MPI_Win_lock(MPI_LOCK_SHARED, !faulty, 0, window);
    put(0);
    MPI_Win_unlock(!faulty, window);
}

static void beyond(void) {
    MPI_Win_fence(0, window);
    put(N_CELLS - !faulty);
    MPI_Win_fence(0, window);
}

static void no_precede(void) {
    MPI_Win_fence(0, window);
    put(0);
    MPI_Win_fence(faulty ? MPI_MODE_NOPRECEDE : 0, window); /* precede */
}

static void no_put(void) {
    MPI_Win_fence(faulty || rank == 0 ? MPI_MODE_NOPUT : 0, window); /* no put */
    put(0);
    MPI_Win_fence(0, window);
}

static void no_succeed(void) {
    MPI_Win_fence(!faulty || rank == 0 ? MPI_MODE_NOSUCCEED : 0, window); /* succeed */
}

static void no_check(void) {
    int mode = faulty ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED;
    MPI_Win_lock(mode, 1, rank == 0 ? MPI_MODE_NOCHECK : 0, window); /* check */
    MPI_Barrier(WORLD);
    MPI_Win_unlock(1, window);
}

static void exposed(void) {
    if (rank == 1)
        MPI_Win_post(other_rank(), 0, window);
    if (rank == 0) {
        MPI_Win_start(other_rank(), 0, window);
        MPI_Win_complete(window);
    }
    for (int turn = 0; turn < 2; turn++) {
        if (rank == 1 && turn == faulty)
            MPI_Win_wait(window);
        MPI_Barrier(WORLD);
        if (rank == 0 && turn == 0) {
            MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window); /* exposed */
            MPI_Win_unlock(1, window);
        }
    }
}

static void types(void) {
    MPI_Win_fence(0, window);
    if (rank == 0)
        MPI_Put(ones, 1, MPI_INT, 1, 0, 1, faulty ? MPI_FLOAT : MPI_INT, window); /* types */
    MPI_Win_fence(0, window);
}

static void wrong_flush(void) {
    int got;
    MPI_Win_lock_all(0, window);
    if (rank == 0) {
        MPI_Get(&got, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
        MPI_Win_flush(!faulty, window); /* flush */
    }
    MPI_Win_unlock_all(window);
}

/* Freeing it just before the window is harmless, and only a note. */
static void freed_memory(void) {
    enum { BYTES = 4096 };
    MPI_Win own;
    int got;
    void *memory = aligned_alloc(BYTES, BYTES);
    MPI_Win_create(memory, BYTES, 1, MPI_INFO_NULL, WORLD, &own);
    if (faulty && rank == 1)
        free(memory); /* freed */
    MPI_Barrier(WORLD);
    MPI_Win_fence(0, own);
    if (rank == 0)
        MPI_Get(&got, 1, MPI_INT, 1, 64, 1, MPI_INT, own);
    MPI_Win_fence(0, own);
    if (!faulty || rank == 0)
        free(memory);
    MPI_Win_free(&own);
}

static MPI_Win expose(int *memory) {
    MPI_Win own;
    MPI_Win_create(memory, N_CELLS, 1, MPI_INFO_NULL, WORLD, &own); /* returned */
    return own;
}

static MPI_Win expose_local(void) {
    int local[N_CELLS];
    return expose(local);
}

static void returned_memory(void) {
    int lasting[N_CELLS];
    MPI_Win own = faulty ? expose_local() : expose(lasting);
    MPI_Win_free(&own);
}

static void held_lock(void) {
    for (int turn = 0; turn < 2; turn++) {
        if (rank == turn)
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window); /* held */
        if (rank == turn) {
            MPI_Put(ones, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
            (faulty && turn == 0 ? MPI_Win_flush : MPI_Win_unlock)(1, window);
        }
        MPI_Barrier(WORLD);
    }
}

static void no_complete(void) {
    MPI_Win_post(other_rank(), 0, window);
    if (faulty)
        MPI_Win_wait(window); /* wait */
    MPI_Win_start(other_rank(), 0, window);
    MPI_Win_complete(window);
    for (int done = 0; !done;)
        MPI_Win_test(window, &done);
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {{"no-epoch", no_epoch, true},
                                         {"unclosed", unclosed, true},
                                         {"mixed", mixed, true},
                                         {"other-lock", other_lock, true},
                                         {"beyond", beyond, true},
                                         {"no-precede", no_precede, true},
                                         {"no-put", no_put},
                                         {"no-succeed", no_succeed, true},
                                         {"no-check", no_check, true},
                                         {"exposed", exposed},
                                         {"types", types},
                                         {"flush", wrong_flush},
                                         {"freed", freed_memory},
                                         {"returned", returned_memory},
                                         {"held-lock", held_lock, true},
                                         {"no-complete", no_complete, true},
                                         {0}};
    return run_scenarios(argc, argv, scenarios);
}
