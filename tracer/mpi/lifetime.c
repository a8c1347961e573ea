/* The start and end of MPI, and the end of datatypes. */
#include "buffers/allocator.h"
#include "buffers/settings.h"
#include "mpi/datatypes.h"
#include "mpi/objects.h"
#include "mpi/own-threads.h"
#include "process/bindings.h"
#include "process/ending.h"
#include "python/exceptions.h"
#include "routines/routines.h"
#include "stream/clock.h"
#include "stream/latest-call.h"
#include "stream/modules.h"
#include "stream/process.h"
#include "thread-stacks/watcher.h"

#include <stdlib.h>

static bool has_started;
static ClewCaller finalizing; /* without a type, except during MPI_Finalize */

static void prepare(void) {
    if (has_started)
        return;
    clew_redirect_bindings();
    clew_clock_start();
    clew_choose_stack_depth();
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
        clew_choose_buffer_settings();
        clew_find_allocator();
        clew_watch_python_exceptions();
        clew_start_watcher(bundle, rank, size);
    }
    clew_routines_begin(has_stream);
}

static void allow_threads(int level) {
    if (level > MPI_THREAD_SINGLE) {
        clew_tracer.has_threads = true;
        clew_allow_bias();
    }
    clew_tracer.is_concurrent |= level == MPI_THREAD_MULTIPLE;
}

static int end_callbacks(MPI_Comm comm, int key, void *value, void *unused) {
    (void)comm, (void)key, (void)value, (void)unused;
    if (!finalizing.type || !clew_lock())
        return MPI_SUCCESS;
    uint8_t *out = clew_writer_begin(0);
    if (out) {
        clew_writer_finish(CLEW_RECORD_CALLBACKS_DONE, out);
    } else {
        clew_latest_enter(&finalizing); /* the callbacks' calls have taken its place */
        clew_writer.state->finalize_stage = CLEW_LATEST_CALLBACKS_DONE;
    }
    clew_unlock();
    return MPI_SUCCESS;
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF, the oldest last. MPICH goes on to those of
 * MPI_COMM_WORLD while it can still communicate. Nobody else has the key, so nobody sees this one.
 */
static void watch_callbacks(void) {
#ifdef MPICH
    MPI_Comm last = MPI_COMM_WORLD;
#else
    MPI_Comm last = MPI_COMM_SELF;
#endif
    int key;
    if (PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end_callbacks, &key, NULL) != MPI_SUCCESS)
        return;
    PMPI_Comm_set_attr(last, key, NULL);
    PMPI_Comm_free_keyval(&key);
}

/* A spawned job has a world of its own, whose ranks would be taken for its parent's. */
static int start_world(ClewCaller *caller, int error, const ClewThreadIds *before) {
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
    if (!clew_lock())
        return error;
    if (level > MPI_THREAD_SINGLE)
        clew_forget_writing_thread(); /* a thread record gives its id */
    clew_enter_creation(caller, MPI_COMM_WORLD, NULL);
    clew_leave_creation(caller, error, CLEW_NOTHING_MADE, NULL);
    clew_write_threading(clew_tracer.is_concurrent ? MPI_THREAD_MULTIPLE : level, before);
    clew_unlock();
    watch_callbacks();
    return error;
}

CLEW_WRAPPER MPI_Init(int *argc, char ***argv) {
    CLEW_CALLER(Init);
    prepare();
    CLEW_AUTO_THREAD_IDS before = clew_list_threads();
    return start_world(&caller, PMPI_Init(argc, argv), &before);
}

CLEW_WRAPPER MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    CLEW_CALLER(Init_thread);
    prepare();
    CLEW_AUTO_THREAD_IDS before = clew_list_threads();
    return start_world(&caller, PMPI_Init_thread(argc, argv, required, provided), &before);
}

#if MPI_VERSION >= 4
CLEW_WRAPPER MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session) {
    CLEW_CALLER(Session_init);
    prepare();
    CLEW_AUTO_THREAD_IDS before = clew_list_threads();
    int error = PMPI_Session_init(info, handler, session);
    MPI_Group world;
    allow_threads(MPI_THREAD_MULTIPLE);
    if (error == MPI_SUCCESS && !has_started &&
        PMPI_Group_from_session_pset(*session, "mpi://WORLD", &world) == MPI_SUCCESS)
        start_tracing(world);
    if (clew_lock()) {
        clew_forget_writing_thread();
        clew_write_threading(MPI_THREAD_MULTIPLE, &before);
        clew_unlock();
    }
    clew_enter(&caller);
    return clew_leave(error);
}

CLEW_WRAPPER MPI_Session_finalize(MPI_Session *session) {
    CLEW_CALLER(Session_finalize);
    clew_enter(&caller);
    return clew_leave(PMPI_Session_finalize(session));
}
#endif

CLEW_WRAPPER MPI_Finalize(void) {
    CLEW_CALLER(Finalize);
    clew_enter(&caller);
    finalizing = caller;
    int error = PMPI_Finalize();
    finalizing.type = NULL;
    clew_tracer.has_world = false;
    return clew_leave(error);
}

CLEW_WRAPPER MPI_Abort(MPI_Comm comm, int code) {
    CLEW_CALLER(Abort);
    clew_enter_with_number(&caller, code);
    clew_note_abort();
    return clew_leave(PMPI_Abort(comm, code));
}

CLEW_WRAPPER MPI_Type_free(MPI_Datatype *datatype) {
    if (datatype && clew_lock()) {
        clew_end_abandoned_calls(); /* in a callback, this frame could pass for one of theirs */
        clew_forget_datatype(*datatype);
        clew_unlock();
    }
    return PMPI_Type_free(datatype);
}
