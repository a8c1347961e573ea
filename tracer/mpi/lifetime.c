/* The start and end of MPI. */
#include "mpi/lifetime.h"

#include "buffers/allocator.h"
#include "buffers/settings.h"
#include "mpi/objects.h"
#include "mpi/own-threads.h"
#include "process/bindings.h"
#include "process/ending.h"
#include "process/guidance.h"
#include "python/exceptions.h"
#include "routines/routines.h"
#include "rules/unrecorded.h"
#include "stream/clock.h"
#include "stream/latest-call.h"
#include "stream/modules.h"
#include "stream/process.h"
#include "thread-stacks/watcher.h"

#include <stdlib.h>

static bool has_started;
static bool has_opened; /* it has tried to begin the stream */
static bool has_world_group;
static bool has_session;      /* now or earlier */
static ClewCaller finalizing; /* without a type, except during MPI_Finalize */

bool clew_has_started(void) {
    return has_started;
}

static void prepare(void) {
    if (has_world_group)
        return;
    clew_redirect_bindings();
    if (!has_opened)
        clew_clock_start();
    clew_choose_stack_depth();
}

static bool open_stream(int rank, int size) {
    const char *bundle = getenv("CLEW_OUTPUT");
    if (!has_opened && bundle && *bundle && clew_begin_stream(bundle, rank, size)) {
        clew_adopt_main_thread();
        clew_name_program();
        clew_watch_ending();
    }
    has_opened = true;
    return clew_writer.state;
}

/* Returns false if the launcher does not say. */
static bool ask_launcher(int *rank, int *size) {
    static const char *const names[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                           {"PMI_RANK", "PMI_SIZE"},
                                           {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *own = getenv(names[i][0]);
        const char *all = getenv(names[i][1]);
        if (own && all) {
            *rank = (int)strtol(own, NULL, 10);
            *size = (int)strtol(all, NULL, 10);
            return true;
        }
    }
    return false;
}

/* The stream gets a call for the violation to hang on. MPI cannot be asked about its arguments. */
void clew_start_early(const ClewCaller *caller, bool may_survive) {
    static ClewCallType type = {.function = &clew_unrecorded};
    int rank = 0;
    int size = 1;
    if (has_opened || getenv("PMI_SPAWNED") || getenv("OMPI_PARENT_PORT") ||
        (!ask_launcher(&rank, &size) && may_survive))
        return;
    prepare();
    open_stream(rank, size);
    type.name = caller->type->name;
    clew_enter(&(ClewCaller){&type, caller->return_address, caller->frame});
    clew_leave(MPI_SUCCESS);
}

/* Keeps `world` for as long as the process lives. */
static void start_tracing(MPI_Group world) {
    int rank;
    int size;
    has_world_group = true;
    clew_tracer.world = world;
    PMPI_Group_rank(world, &rank);
    PMPI_Group_size(world, &size);
    bool has_stream = open_stream(rank, size);
    if (has_stream) {
        clew_choose_buffer_settings();
        clew_find_allocator();
        clew_watch_python_exceptions();
        clew_start_watcher(getenv("CLEW_OUTPUT"), rank, size);
    }
    clew_routines_begin(has_stream);
}

void clew_begin_start(void) {
    has_started = true;
    clew_accept_guidance();
    prepare();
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
    if (!has_session)
        clew_check_threads_done(&finalizing);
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
int clew_start_world(ClewCaller *caller, int error, const ClewThreadIds *before) {
    if (error != MPI_SUCCESS)
        return error;
    MPI_Comm parent;
    int level;
    PMPI_Comm_get_parent(&parent);
    PMPI_Query_thread(&level);
    allow_threads(level);
    clew_tracer.has_world = true;
    clew_tracer.yields = getenv("CLEW_YIELD");
    if (!has_world_group && parent == MPI_COMM_NULL) {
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
    clew_begin_world(level);
    clew_unlock();
    watch_callbacks();
    return error;
}

CLEW_WRAPPER MPI_Init(int *argc, char ***argv) {
    CLEW_CALLER(Init);
    clew_check_init(&caller);
    clew_begin_start();
    CLEW_AUTO_THREAD_IDS before = clew_list_threads();
    return clew_start_world(&caller, PMPI_Init(argc, argv), &before);
}

CLEW_WRAPPER MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    CLEW_CALLER(Init_thread);
    clew_check_init(&caller);
    clew_begin_start();
    CLEW_AUTO_THREAD_IDS before = clew_list_threads();
    return clew_start_world(&caller, PMPI_Init_thread(argc, argv, required, provided), &before);
}

#if MPI_VERSION >= 4
CLEW_WRAPPER MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session) {
    CLEW_CALLER(Session_init);
    clew_begin_start();
    CLEW_AUTO_THREAD_IDS before = clew_list_threads();
    int error = PMPI_Session_init(info, handler, session);
    MPI_Group world;
    has_session = true;
    allow_threads(MPI_THREAD_MULTIPLE);
    if (error == MPI_SUCCESS && !has_world_group &&
        PMPI_Group_from_session_pset(*session, "mpi://WORLD", &world) == MPI_SUCCESS)
        start_tracing(world);
    if (clew_lock()) {
        clew_forget_writing_thread();
        clew_write_threading(MPI_THREAD_MULTIPLE, &before);
        if (error == MPI_SUCCESS)
            clew_begin_session();
        clew_unlock();
    }
    clew_enter(&caller);
    return clew_leave(error);
}

CLEW_WRAPPER MPI_Session_finalize(MPI_Session *session) {
    CLEW_CALLER(Session_finalize);
    clew_enter(&caller);
    int error = clew_leave(PMPI_Session_finalize(session));
    if (error == MPI_SUCCESS && clew_lock()) {
        clew_end_session();
        clew_unlock();
    }
    return error;
}
#endif

void clew_enter_finalize(ClewCaller *caller) {
    clew_enter(caller);
    finalizing = *caller;
}

int clew_leave_finalize(int error) {
    finalizing.type = NULL;
    clew_tracer.has_world = false;
    if (clew_leave(error) == MPI_SUCCESS && clew_lock()) {
        clew_end_world();
        clew_unlock();
    }
    return error;
}

CLEW_WRAPPER MPI_Finalize(void) {
    CLEW_CALLER(Finalize);
    CLEW_CHECK_BARE();
    clew_enter_finalize(&caller);
    return CLEW_CHECKED(clew_leave_finalize(PMPI_Finalize()));
}

CLEW_WRAPPER MPI_Abort(MPI_Comm comm, int code) {
    CLEW_CALLER(Abort);
    clew_enter_with_number(&caller, code);
    clew_note_abort();
    return clew_leave(PMPI_Abort(comm, code));
}
