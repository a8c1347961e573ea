/* The start and end of MPI, and marks. */
#include "clew.h"
#include "halt.h"
#include "messages.h"
#include "mpi/yield.h"
#include "process/bindings.h"

#include <stdarg.h>

static pthread_t main_thread;
static bool has_threads;

static void check_world(const ClewTurn *turn) {
    int size;
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    if ((uint32_t)size != clew_rank.header->n_ranks)
        clew_depart(&(ClewStand){CLEW_AT_OTHER_WORLD, turn->name, turn->return_address}, 0,
                    &(ClewSignature){.size = size});
}

static void copy_world(MPI_Comm *copy) {
    MPI_Request request;
    clew_yielding_wait(PMPI_Comm_idup(MPI_COMM_WORLD, copy, &request), &request, MPI_STATUS_IGNORE);
}

static void make_own_comms(void) {
    PMPI_Comm_dup(MPI_COMM_SELF, &clew_rank.silent);
    PMPI_Irecv(NULL, 0, MPI_BYTE, 0, CLEW_TAG_OF_NOTHING, clew_rank.silent, &clew_rank.idle);
    clew_rank.detour = clew_rank.locks = MPI_COMM_NULL;
    if (clew_rank.header->halt != CLEW_NO_ITEM)
        copy_world(&clew_rank.detour);
    if (clew_rank.header->orders_locks)
        copy_world(&clew_rank.locks);
}

/* A spawned job was not traced. The way MPI is started is no step, so it may change. */
static int start_world(const ClewTurn *turn, int error) {
    if (error != MPI_SUCCESS)
        return error;
    MPI_Comm parent;
    int rank;
    int level;
    PMPI_Comm_get_parent(&parent);
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Query_thread(&level);
    if (parent != MPI_COMM_NULL || !clew_rank_open(rank))
        return error;
    main_thread = pthread_self();
    /* The tracer keeps the marks of an instrumented program's other threads too. */
    has_threads = level > MPI_THREAD_SINGLE || clew_is_imported("__cyg_profile_func_enter");
    check_world(turn);
    make_own_comms();
    clew_turns_prepare(level == MPI_THREAD_MULTIPLE);
    clew_halt_prepare();
    clew_rank.is_live = true;
    return error;
}

CLEW_WRAPPER MPI_Init(int *argc, char ***argv) {
    CLEW_TURN("MPI_Init");
    clew_redirect_bindings();
    return start_world(&turn, PMPI_Init(argc, argv));
}

CLEW_WRAPPER MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    CLEW_TURN("MPI_Init_thread");
    clew_redirect_bindings();
    return start_world(&turn, PMPI_Init_thread(argc, argv, required, provided));
}

/* Once all ranks are here, the copies that anybody will receive have been received. */
CLEW_WRAPPER MPI_Finalize(void) {
    CLEW_TURN("MPI_Finalize");
    clew_turn_take(&turn, &(ClewAttempt){0});
    if (clew_rank.is_live && clew_rank.detour != MPI_COMM_NULL) {
        MPI_Request request;
        clew_yielding_wait(PMPI_Ibarrier(clew_rank.detour, &request), &request, MPI_STATUS_IGNORE);
        clew_clear_left_behind();
    }
    if (clew_rank.is_live) {
        PMPI_Cancel(&clew_rank.idle);
        PMPI_Wait(&clew_rank.idle, MPI_STATUS_IGNORE);
    }
    int error = PMPI_Finalize();
    clew_rank.is_live = false;
    return error;
}

CLEW_WRAPPER MPI_Abort(MPI_Comm comm, int code) {
    CLEW_TURN("MPI_Abort");
    clew_turn_take(&turn, &(ClewAttempt){0});
    return PMPI_Abort(comm, code);
}

CLEW_WRAPPER MPI_Pcontrol(const int level, ...) {
    bool is_named = level == CLEW_LEVEL_PHASE || level == CLEW_LEVEL_EVENT;
    CLEW_TURN(!is_named ? "MPI_Pcontrol" : level == CLEW_LEVEL_PHASE ? "clew_phase" : "clew_event");
    va_list arguments;
    va_start(arguments, level);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): a false alarm
    const char *name = is_named ? va_arg(arguments, const char *) : NULL;
    va_end(arguments);
    if (level == CLEW_LEVEL_FRAME)
        return MPI_SUCCESS;
    if (has_threads || pthread_equal(pthread_self(), main_thread))
        clew_turn_mark(&turn, name);
    return is_named ? MPI_SUCCESS : PMPI_Pcontrol(level);
}
