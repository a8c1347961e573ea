/* Plants one fault in an unmodified MPI program. Preload it ahead of the tracer, in the good runs
 * too, so that the stacks agree:
 *
 *     clew record -- mpiexec -n 8 sh -c 'LD_PRELOAD=./libplanter.so:$LD_PRELOAD exec ./program'
 *
 *     PLANT_LOG    Each rank lists its calls in the file of this name plus ".RANK".
 *     PLANT_RANK   The rank that goes wrong. Only this one then writes a list.
 *     PLANT_CALL   The index of the call in that list.
 *     PLANT_KIND   peer (also a root), tag, size, drop, double, or swap with the next call.
 *     PLANT_SHIFT  What is added to the peer or the tag; 1 by default.
 *     PLANT_HALF   If "receive", a wrong peer, tag or size is in that half of an MPI_Sendrecv.
 *
 * A line of the list has a call's index, function, peer, tag and count as the program gave them,
 * the rank and size in its communicator, the address of its requests, the kind if that has changed
 * the call or else "-", and the program's frames for addr2line, innermost first. Waits are listed,
 * but never changed.
 *
 * Build it without -g, so that its frames are no sites, and without optimisation, so that a faulty
 * call has the same stack as a sound one. The program has to call MPI from its main thread. Fortran
 * is covered where the bindings call the C functions, as those of MPICH's mpif.h do. */
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <ucontext.h>

#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

enum { MOST_FRAMES = 64, STACK_ROOM = 8 << 20, STACK_ALIGNMENT = 64 };

typedef enum {
    SEND,
    ISEND,
    RECV,
    IRECV,
    SENDRECV,
    BARRIER,
    BCAST,
    REDUCE,
    ALLREDUCE,
    ALLGATHER,
    ALLTOALL,
    ALLTOALLV,
    WAIT,
    WAITANY,
    WAITALL,
} Function;

static const char *const function_names[] = {
    "Send",      "Isend",     "Recv",     "Irecv",     "Sendrecv", "Barrier", "Bcast",   "Reduce",
    "Allreduce", "Allgather", "Alltoall", "Alltoallv", "Wait",     "Waitany", "Waitall",
};

typedef struct {
    void *buffer;
    int count;
    MPI_Datatype type;
    int peer, tag;
    const int *counts, *offsets;
} Half;

typedef struct {
    Function function;
    MPI_Comm comm;
    Half out, in;
    MPI_Op op;
    MPI_Request *request;
    MPI_Status *status;
    int *index;
} Call;

static struct {
    bool is_read;
    const char *kind; /* NULL on the sound ranks */
    long index;
    int shift;
    bool is_in_receive;
    FILE *log;
} plan;

/* The first call of a swap, while it waits for the second. */
static struct {
    enum { NONE, WAITING, RUNNING } state;
    Call call;
    ucontext_t context, way_back;
} held;

static long number_from(const char *variable, long otherwise) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : otherwise;
}

static void open_log(const char *prefix, int rank) {
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s.%d", prefix, rank);
    plan.log = fopen(path, "w");
    if (!plan.log) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    setlinebuf(plan.log);
}

static void read_plan(void) {
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    long faulty_rank = number_from("PLANT_RANK", -1);
    const char *half = getenv("PLANT_HALF");
    const char *prefix = getenv("PLANT_LOG");
    plan.is_read = true;
    plan.kind = rank == faulty_rank ? getenv("PLANT_KIND") : NULL;
    plan.index = number_from("PLANT_CALL", 0);
    plan.shift = (int)number_from("PLANT_SHIFT", 1);
    plan.is_in_receive = half && strcmp(half, "receive") == 0;
    if (prefix && (faulty_rank < 0 || rank == faulty_rank))
        open_log(prefix, rank);
}

static bool receives(const Call *call) {
    return call->function == RECV || call->function == IRECV || call->function == SENDRECV;
}

static Half *faulty_half(Call *call) {
    bool is_in = call->function == SENDRECV ? plan.is_in_receive : receives(call);
    return is_in ? &call->in : &call->out;
}

/* One less than a return address lies in the call, and so has its line. */
static void log_frames(void) {
    void *frames[MOST_FRAMES];
    int n_frames = backtrace(frames, MOST_FRAMES);
    for (int i = 0; i < n_frames; i++) {
        Dl_info info;
        struct link_map *module;
        if (dladdr1(frames[i], &info, (void **)&module, RTLD_DL_LINKMAP) && !*module->l_name)
            fprintf(plan.log, " %#jx", (uintmax_t)((uintptr_t)frames[i] - module->l_addr - 1));
    }
}

static void log_call(long index, Call call, bool is_changed) {
    const Half *half = faulty_half(&call);
    int rank;
    int size;
    PMPI_Comm_rank(call.comm, &rank);
    PMPI_Comm_size(call.comm, &size);
    fprintf(plan.log, "%ld %s %d %d %d %d %d %#jx %s", index, function_names[call.function],
            half->peer, half->tag, half->count, rank, size, (uintmax_t)(uintptr_t)call.request,
            is_changed ? plan.kind : "-");
    log_frames();
    fputc('\n', plan.log);
}

static bool is_kind(const char *kind) {
    return strcmp(plan.kind, kind) == 0;
}

static bool shift_peer(Half *half, MPI_Comm comm) {
    int size;
    PMPI_Comm_size(comm, &size);
    if (half->peer < 0 || plan.shift % size == 0)
        return false;
    half->peer = (half->peer + plan.shift % size + size) % size;
    return true;
}

/* False if the fault does not apply to this call. */
static bool change_argument(Call *call) {
    Half *half = faulty_half(call);
    bool is_message = call->function <= SENDRECV && half->peer != MPI_PROC_NULL;
    if (is_kind("peer") && (is_message || call->function == BCAST || call->function == REDUCE))
        return shift_peer(half, call->comm);
    if (is_kind("tag") && is_message && half->tag != MPI_ANY_TAG) {
        half->tag += plan.shift;
        return plan.shift != 0;
    }
    if (is_kind("size") && is_message && half->count > 0) {
        half->count /= 2;
        return true;
    }
    return false;
}

/* What the program gets from a call that was not made: no request, and an empty message. */
static void feign_results(const Call *call) {
    if (call->request)
        *call->request = MPI_REQUEST_NULL;
    if (receives(call) && call->status && call->status != MPI_STATUS_IGNORE)
        *call->status = (MPI_Status){.MPI_SOURCE = call->in.peer, .MPI_TAG = call->in.tag};
}

/* The program takes a blocking call's buffers for its own again, so a late call needs others. */
static void replace_buffer(Half *half, bool is_sent) {
    MPI_Aint start;
    MPI_Aint extent;
    if (half->count == 0)
        return;
    PMPI_Type_get_extent(half->type, &start, &extent);
    size_t size = (size_t)(half->count * extent);
    char *copy = calloc(1, size);
    if (!copy)
        abort();
    if (is_sent)
        memcpy(copy, (char *)half->buffer + start, size);
    half->buffer = copy - start;
}

static void hold(const Call *call) {
    held.state = WAITING;
    held.call = *call;
    held.call.status = MPI_STATUS_IGNORE;
    if (!call->request) {
        replace_buffer(&held.call.out, true);
        replace_buffer(&held.call.in, false);
    }
}

static void relocate(void *memory, size_t size, uintptr_t low, uintptr_t high, uintptr_t distance) {
    uintptr_t *words = memory;
    for (size_t i = 0; i < size / sizeof *words; i++)
        if (words[i] >= low && words[i] < high)
            words[i] += distance;
}

/* The held call is later made on a copy of its stack, so that it shows its own callers and not
 * those of the next call. The kernel's random bytes lie above all frames. */
static void copy_stack(void) {
    char *frame = __builtin_frame_address(0);
    char *low = frame - (uintptr_t)frame % STACK_ALIGNMENT;
    uintptr_t high = getauxval(AT_RANDOM);
    size_t size = high - (uintptr_t)low;
    void *room;
    if (posix_memalign(&room, STACK_ALIGNMENT, STACK_ROOM + size) != 0)
        abort();
    char *copy = memcpy((char *)room + STACK_ROOM, low, size);
    uintptr_t distance = (uintptr_t)copy - (uintptr_t)low;
    relocate(copy, size, (uintptr_t)low, high, distance);
    relocate(&held.context, sizeof held.context, (uintptr_t)low, high, distance);
}

/* Lists the call, changes it if its turn has come, and says how often to make it now. */
static int plant(Call *call) {
    static long n_calls;
    if (!plan.is_read)
        read_plan();
    Call original = *call;
    int times = 1;
    bool is_changed = false;
    if (plan.kind && n_calls == plan.index && call->function < WAIT) {
        bool is_swapped = is_kind("swap") && call->function <= SENDRECV;
        if (is_swapped)
            hold(call);
        times = is_swapped || is_kind("drop") ? 0 : is_kind("double") ? 2 : 1;
        is_changed = times != 1 || change_argument(call);
    }
    if (plan.log)
        log_call(n_calls, original, is_changed);
    if (times == 0)
        feign_results(call);
    n_calls++;
    return times;
}

static int forward(const Call *call) {
    Half out = call->out;
    Half in = call->in;
    MPI_Comm comm = call->comm;
    switch (call->function) {
    case SEND:
        return NEXT(MPI_Send)(out.buffer, out.count, out.type, out.peer, out.tag, comm);
    case ISEND:
        return NEXT(MPI_Isend)(out.buffer, out.count, out.type, out.peer, out.tag, comm,
                               call->request);
    case RECV:
        return NEXT(MPI_Recv)(in.buffer, in.count, in.type, in.peer, in.tag, comm, call->status);
    case IRECV:
        return NEXT(MPI_Irecv)(in.buffer, in.count, in.type, in.peer, in.tag, comm, call->request);
    case SENDRECV:
        return NEXT(MPI_Sendrecv)(out.buffer, out.count, out.type, out.peer, out.tag, in.buffer,
                                  in.count, in.type, in.peer, in.tag, comm, call->status);
    case BARRIER:
        return NEXT(MPI_Barrier)(comm);
    case BCAST:
        return NEXT(MPI_Bcast)(out.buffer, out.count, out.type, out.peer, comm);
    case REDUCE:
        return NEXT(MPI_Reduce)(out.buffer, in.buffer, out.count, out.type, call->op, out.peer,
                                comm);
    case ALLREDUCE:
        return NEXT(MPI_Allreduce)(out.buffer, in.buffer, out.count, out.type, call->op, comm);
    case ALLGATHER:
        return NEXT(MPI_Allgather)(out.buffer, out.count, out.type, in.buffer, in.count, in.type,
                                   comm);
    case ALLTOALL:
        return NEXT(MPI_Alltoall)(out.buffer, out.count, out.type, in.buffer, in.count, in.type,
                                  comm);
    case ALLTOALLV:
        return NEXT(MPI_Alltoallv)(out.buffer, out.counts, out.offsets, out.type, in.buffer,
                                   in.counts, in.offsets, in.type, comm);
    case WAIT:
        return NEXT(MPI_Wait)(call->request, call->status);
    case WAITANY:
        return NEXT(MPI_Waitany)(out.count, call->request, call->index, call->status);
    case WAITALL:
        return NEXT(MPI_Waitall)(out.count, call->request, call->status);
    }
    abort();
}

/* Every call, be it sound, doubled or late, leaves by the one forward() here. */
static int intercept(Call call) {
    volatile int times = plant(&call);
    if (held.state == WAITING && times == 0) {
        getcontext(&held.context);
        if (held.state == WAITING) {
            copy_stack();
            return MPI_SUCCESS;
        }
        call = held.call;
        times = 1;
    }
    int result = MPI_SUCCESS;
    for (int i = 0; i < times; i++)
        result = forward(&call);
    if (held.state == RUNNING)
        setcontext(&held.way_back);
    if (held.state == WAITING) {
        held.state = RUNNING;
        swapcontext(&held.way_back, &held.context);
        held.state = NONE;
    }
    return result;
}

static Half message(const void *buffer, int count, MPI_Datatype type, int peer, int tag) {
    return (Half){.buffer = (void *)buffer, .count = count, .type = type, .peer = peer, .tag = tag};
}

static Half data(const void *buffer, int count, MPI_Datatype type) {
    return message(buffer, count, type, MPI_PROC_NULL, 0);
}

static Half parts(const void *buffer, const int *counts, const int *offsets, MPI_Datatype type) {
    Half half = data(buffer, 0, type);
    half.counts = counts;
    half.offsets = offsets;
    return half;
}

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
    return intercept((Call){SEND, comm, .out = message(buffer, count, type, peer, tag)});
}

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request *request) {
    Half out = message(buffer, count, type, peer, tag);
    return intercept((Call){ISEND, comm, .out = out, .request = request});
}

int MPI_Recv(void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
             MPI_Status *status) {
    Half in = message(buffer, count, type, peer, tag);
    return intercept((Call){RECV, comm, .in = in, .status = status});
}

int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request *request) {
    Half in = message(buffer, count, type, peer, tag);
    return intercept((Call){IRECV, comm, .in = in, .request = request});
}

int MPI_Sendrecv(const void *sent, int n_sent, MPI_Datatype sent_type, int destination,
                 int sent_tag, void *buffer, int count, MPI_Datatype type, int source, int tag,
                 MPI_Comm comm, MPI_Status *status) {
    Half out = message(sent, n_sent, sent_type, destination, sent_tag);
    Half in = message(buffer, count, type, source, tag);
    return intercept((Call){SENDRECV, comm, out, in, .status = status});
}

int MPI_Barrier(MPI_Comm comm) {
    return intercept((Call){BARRIER, comm, .out = data(NULL, 0, MPI_BYTE)});
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    return intercept((Call){BCAST, comm, .out = message(buffer, count, type, root, 0)});
}

int MPI_Reduce(const void *sent, void *result, int count, MPI_Datatype type, MPI_Op op, int root,
               MPI_Comm comm) {
    Half out = message(sent, count, type, root, 0);
    return intercept((Call){REDUCE, comm, out, data(result, count, type), .op = op});
}

int MPI_Allreduce(const void *sent, void *result, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
    Half out = data(sent, count, type);
    return intercept((Call){ALLREDUCE, comm, out, data(result, count, type), .op = op});
}

int MPI_Allgather(const void *sent, int n_sent, MPI_Datatype sent_type, void *buffer, int count,
                  MPI_Datatype type, MPI_Comm comm) {
    Half out = data(sent, n_sent, sent_type);
    return intercept((Call){ALLGATHER, comm, out, .in = data(buffer, count, type)});
}

int MPI_Alltoall(const void *sent, int n_sent, MPI_Datatype sent_type, void *buffer, int count,
                 MPI_Datatype type, MPI_Comm comm) {
    Half out = data(sent, n_sent, sent_type);
    return intercept((Call){ALLTOALL, comm, out, .in = data(buffer, count, type)});
}

int MPI_Alltoallv(const void *sent, const int sent_counts[], const int sent_offsets[],
                  MPI_Datatype sent_type, void *buffer, const int counts[], const int offsets[],
                  MPI_Datatype type, MPI_Comm comm) {
    Half out = parts(sent, sent_counts, sent_offsets, sent_type);
    return intercept((Call){ALLTOALLV, comm, out, .in = parts(buffer, counts, offsets, type)});
}

static Call waiting(Function function, int count, MPI_Request *requests, MPI_Status *statuses) {
    Half out = data(NULL, count, MPI_BYTE);
    return (Call){function, MPI_COMM_WORLD, out, .request = requests, .status = statuses};
}

int MPI_Wait(MPI_Request *request, MPI_Status *status) {
    return intercept(waiting(WAIT, 1, request, status));
}

int MPI_Waitany(int count, MPI_Request requests[], int *index, MPI_Status *status) {
    Call call = waiting(WAITANY, count, requests, status);
    call.index = index;
    return intercept(call);
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[]) {
    return intercept(waiting(WAITALL, count, requests, statuses));
}
