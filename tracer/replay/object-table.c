/* The calls on windows and files. MPI_Win_sync, MPI_Win_attach and MPI_Win_detach are let through:
 * they wait for nobody, and a loop that polls shared memory does not come round as often as it did.
 */
#include "families.h"
#include "locks.h"

#define MAKES(width, call, made, ...)                                                              \
    WRAPPER(width, call, TAKE(.comm = &comm);                                                      \
            return AND_THEN(REAL(width, call)(__VA_ARGS__, made),                                  \
                            clew_turn_keep_object(&turn, (uintptr_t) * (made))),                   \
                   __VA_ARGS__, made)
#define FREES(width, call, pointer)                                                                \
    CHECKED(width, call, TAKE(.object = (pointer) ? (uintptr_t) * (pointer) : 0), pointer)
#define EITHER_WAY(width, call, immediate, take, ...)                                              \
    CHECKED(width, call, take, __VA_ARGS__) CHECKED_START(width, immediate, take, __VA_ARGS__)

#define LOOK(...) clew_turn_look(&turn, &(ClewAttempt){__VA_ARGS__})
#define ON_WINDOW(take) take(.object = (uintptr_t)win)
#define ON_TARGET(take) take({CLEW_SHAPE_TARGET, rank}, .object = (uintptr_t)win)
#define TO_TARGET(take, n, type) take({CLEW_SHAPE_ACCESS, rank}, NULL, (uintptr_t)win, n, type)
#define REMOTE(take, ...) TO_TARGET(take, targetcount, targettype), __VA_ARGS__
#define IN_ORDER(on)                                                                               \
    on(TAKE);                                                                                      \
    clew_order_lock(&turn)
#define TARGET rank, place, targetcount, targettype

#define ON_FILE TAKE(.object = (uintptr_t)file)
#define TO_FILE TAKE({CLEW_SHAPE_FILE}, NULL, (uintptr_t)file, count, datatype)

// clang-format off

BOTH(MAKES,  Win_create,          winptr, base, size, unit, info, comm)
BOTH(MAKES,  Win_allocate,        winptr, size, unit, info, comm, buffer)
BOTH(MAKES,  Win_allocate_shared, winptr, size, unit, info, comm, buffer)
PLAIN(MAKES, Win_create_dynamic,  winptr, info, comm)
PLAIN(FREES, Win_free,            winptr)

BOTH(EITHER_WAY, Put,        Rput,        REMOTE(TAKE, sendbuf, count, datatype, TARGET, win))
BOTH(EITHER_WAY, Get,        Rget,        REMOTE(LOOK, recvbuf, count, datatype, TARGET, win))
BOTH(EITHER_WAY, Accumulate, Raccumulate, REMOTE(TAKE, sendbuf, count, datatype, TARGET, op, win))
BOTH(EITHER_WAY, Get_accumulate, Rget_accumulate,
     REMOTE(LOOK, sendbuf, count, datatype, recvbuf, recvcount, recvtype, TARGET, op, win))
PLAIN(CHECKED, Fetch_and_op,     TO_TARGET(LOOK, 1, datatype),
      sendbuf, recvbuf, datatype, rank, place, op, win)
PLAIN(CHECKED, Compare_and_swap, TO_TARGET(LOOK, 1, datatype),
      sendbuf, comparebuf, recvbuf, datatype, rank, place, win)

PLAIN(CHECKED, Win_fence,           ON_WINDOW(TAKE),     assertion, win)
PLAIN(CHECKED, Win_post,            ON_WINDOW(TAKE),     group, assertion, win)
PLAIN(CHECKED, Win_start,           ON_WINDOW(TAKE),     group, assertion, win)
PLAIN(CHECKED, Win_complete,        ON_WINDOW(TAKE),     win)
PLAIN(CHECKED, Win_wait,            ON_WINDOW(TAKE),     win)
PLAIN(CHECKED, Win_lock,            IN_ORDER(ON_TARGET), mode, rank, assertion, win)
PLAIN(CHECKED, Win_unlock,          IN_ORDER(ON_TARGET), rank, win)
PLAIN(CHECKED, Win_lock_all,        IN_ORDER(ON_WINDOW), assertion, win)
PLAIN(CHECKED, Win_unlock_all,      IN_ORDER(ON_WINDOW), win)
PLAIN(CHECKED, Win_flush,           ON_TARGET(LOOK),     rank, win)
PLAIN(CHECKED, Win_flush_local,     ON_TARGET(LOOK),     rank, win)
PLAIN(CHECKED, Win_flush_all,       ON_WINDOW(LOOK),     win)
PLAIN(CHECKED, Win_flush_local_all, ON_WINDOW(LOOK),     win)

#define AT_POINTER(data) TO_FILE, file, data, count, datatype
#define AT_OFFSET(data) TO_FILE, file, offset, data, count, datatype
#define FILE_ACCESS(verb, data)                                              \
    BOTH(CHECKED,       File_##verb,                 AT_POINTER(data), status) \
    BOTH(CHECKED,       File_##verb##_all,           AT_POINTER(data), status) \
    BOTH(CHECKED,       File_##verb##_shared,        AT_POINTER(data), status) \
    BOTH(CHECKED,       File_##verb##_ordered,       AT_POINTER(data), status) \
    BOTH(CHECKED,       File_##verb##_at,            AT_OFFSET(data), status)  \
    BOTH(CHECKED,       File_##verb##_at_all,        AT_OFFSET(data), status)  \
    BOTH(CHECKED_START, File_i##verb,                AT_POINTER(data))         \
    BOTH(CHECKED_START, File_i##verb##_all,          AT_POINTER(data))         \
    BOTH(CHECKED_START, File_i##verb##_shared,       AT_POINTER(data))         \
    BOTH(CHECKED_START, File_i##verb##_at,           AT_OFFSET(data))          \
    BOTH(CHECKED_START, File_i##verb##_at_all,       AT_OFFSET(data))          \
    BOTH(CHECKED,       File_##verb##_all_begin,     AT_POINTER(data))         \
    BOTH(CHECKED,       File_##verb##_ordered_begin, AT_POINTER(data))         \
    BOTH(CHECKED,       File_##verb##_at_all_begin,  AT_OFFSET(data))          \
    PLAIN(CHECKED,      File_##verb##_all_end,       ON_FILE, file, data, status) \
    PLAIN(CHECKED,      File_##verb##_ordered_end,   ON_FILE, file, data, status) \
    PLAIN(CHECKED,      File_##verb##_at_all_end,    ON_FILE, file, data, status)

FILE_ACCESS(read, recvbuf)
FILE_ACCESS(write, sendbuf)
PLAIN(MAKES, File_open,   fileptr, comm, name, mode, info)
PLAIN(FREES, File_close,  fileptr)
PLAIN(TIMED, File_delete, name, info)
PLAIN(CHECKED, File_sync,          ON_FILE, file)
PLAIN(CHECKED, File_set_size,      ON_FILE, file, offset)
PLAIN(CHECKED, File_preallocate,   ON_FILE, file, offset)
PLAIN(CHECKED, File_set_info,      ON_FILE, file, info)
PLAIN(CHECKED, File_set_atomicity, ON_FILE, file, mode)
PLAIN(CHECKED, File_set_view,      ON_FILE, file, offset, datatype, recvtype, name, info)
PLAIN(CHECKED, File_seek,          ON_FILE, file, offset, mode)
PLAIN(CHECKED, File_seek_shared,   ON_FILE, file, offset, mode)
