/* The start and end of MPI, and the end of the objects that the stream names. */
#include "mpi/calls.h"
#include "mpi/comms.h"
#include "mpi/datatypes.h"
#include "process/bindings.h"
#include "process/ending.h"
#include "process/other-mpi.h"
#include "routines/routines.h"
#include "stream/clock.h"
#include "stream/process.h"

#include <stdlib.h>

static bool has_started;

/* glibc passes a constructor the arguments of main(). */
__attribute__((constructor)) static void on_load(int argc, char **argv) {
    (void)argc;
    clew_leave_other_mpi(argv);
    clew_redirect_bindings();
}

static void prepare(void) {
    if (has_started)
        return;
    clew_refuse_other_mpi();
    clew_redirect_bindings();
    clew_clock_start();
}

/* Keeps `world` for as long as the process lives. */
static void start_tracing(MPI_Group world) {
    const char *bundle = getenv("CLEW_OUTPUT");
    int rank;
    int size;
    has_started = true;
    clew_tracer.world = world;
    PMPI_Group_rank(world, &rank);
    PMPI_Group_size(world, &size);
    bool has_stream = bundle && *bundle && clew_begin_stream(bundle, rank, size);
    if (has_stream) {
        clew_adopt_main_thread();
        clew_name_program();
        clew_watch_ending();
    }
    clew_routines_begin(has_stream);
}

static void allow_threads(int level) {
    clew_tracer.has_threads |= level > MPI_THREAD_SINGLE;
    clew_tracer.is_concurrent |= level == MPI_THREAD_MULTIPLE;
}

/* A spawned job has a world of its own, whose ranks would be taken for its parent's. */
static int start_world(ClewCaller *caller, int error) {
    if (error != MPI_SUCCESS)
        return error;
    MPI_Comm parent;
    int level;
    PMPI_Comm_get_parent(&parent);
    PMPI_Query_thread(&level);
    allow_threads(level);
    clew_tracer.has_world = true;
    clew_tracer.yields = getenv("CLEW_YIELD");
    if (!has_started && parent == MPI_COMM_NULL) {
        MPI_Group world;
        PMPI_Comm_group(MPI_COMM_WORLD, &world);
        start_tracing(world);
    }
    clew_enter_with_comm(caller, MPI_COMM_WORLD);
    return clew_leave(error);
}

CLEW_WRAPPER MPI_Init(int *argc, char ***argv) {
    CLEW_CALLER("MPI_Init", CREATION, BLOCKING, "");
    prepare();
    return start_world(&caller, PMPI_Init(argc, argv));
}

CLEW_WRAPPER MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    CLEW_CALLER("MPI_Init_thread", CREATION, BLOCKING, "");
    prepare();
    return start_world(&caller, PMPI_Init_thread(argc, argv, required, provided));
}

#if MPI_VERSION >= 4
CLEW_WRAPPER MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session) {
    CLEW_CALLER("MPI_Session_init", UNMODELLED, BLOCKING, "MPI sessions");
    prepare();
    int error = PMPI_Session_init(info, handler, session);
    MPI_Group world;
    allow_threads(MPI_THREAD_MULTIPLE);
    if (error == MPI_SUCCESS && !has_started &&
        PMPI_Group_from_session_pset(*session, "mpi://WORLD", &world) == MPI_SUCCESS)
        start_tracing(world);
    clew_enter(&caller);
    return clew_leave(error);
}
#endif

CLEW_WRAPPER MPI_Finalize(void) {
    CLEW_CALLER("MPI_Finalize", FINALIZE, BLOCKING, "");
    clew_enter(&caller);
    int error = PMPI_Finalize();
    clew_tracer.has_world = false;
    return clew_leave(error);
}

CLEW_WRAPPER MPI_Abort(MPI_Comm comm, int code) {
    CLEW_CALLER("MPI_Abort", ABORT, BLOCKING, "");
    clew_note_abort();
    clew_enter_with_number(&caller, code);
    return clew_leave(PMPI_Abort(comm, code));
}

/* The handle is forgotten afterwards, since the attributes' callbacks may still use it, and only if
 * no other thread has been given it in the meantime. */
static int free_comm(ClewCaller *caller, MPI_Comm *comm, int (*real)(MPI_Comm *)) {
    if (!comm || !clew_lock())
        return real(comm);
    MPI_Comm handle = *comm;
    uint32_t number = clew_comm(handle)->number;
    clew_unlock();
    clew_enter_with_comm(caller, handle);
    int error = real(comm);
    if (error == MPI_SUCCESS && clew_lock()) {
        ClewEntry *entry = clew_comm_entry(handle);
        entry->is_defined &= entry->number != number;
        clew_unlock();
    }
    return clew_leave(error);
}

CLEW_WRAPPER MPI_Comm_free(MPI_Comm *comm) {
    CLEW_CALLER("MPI_Comm_free", CREATION, BLOCKING, "");
    return free_comm(&caller, comm, PMPI_Comm_free);
}

CLEW_WRAPPER MPI_Comm_disconnect(MPI_Comm *comm) {
    CLEW_CALLER("MPI_Comm_disconnect", CREATION, BLOCKING, "");
    return free_comm(&caller, comm, PMPI_Comm_disconnect);
}

CLEW_WRAPPER MPI_Type_free(MPI_Datatype *datatype) {
    if (datatype && clew_lock()) {
        clew_datatype_entry(*datatype)->is_defined = false;
        clew_unlock();
    }
    return PMPI_Type_free(datatype);
}
