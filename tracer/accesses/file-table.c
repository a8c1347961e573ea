/* The wrappers of file calls, in the manner of mpi/call-table.c. */
#include "accesses/files.h"
#include "mpi/wrappers.h"

#define ON_FILE ENTER_ON(file, CLEW_STREAM_NO_ROOT)
#define SETTING(width, call, then, ...)                                                            \
    WRAPPER(width, call, ON_FILE, AND_THEN(clew_leave(REAL(width, call)(__VA_ARGS__)), then),      \
            __VA_ARGS__)

#define ENTER_ACCESS(positioning, at, data)                                                        \
    ClewTransfer *transfer = clew_enter_file_access(                                               \
        &caller,                                                                                   \
        (&(ClewFileAccess){file, CLEW_AT_##positioning, at, {data, count, datatype, true}}))

/* The status tells how much a read has got. */
#define ACCESSING(width, call, entry, ...)                                                         \
    WRAPPER(width, call, MPI_Status own_status = {0};                                              \
            status = status == MPI_STATUS_IGNORE ? &own_status : status;                           \
            entry,                                                                                 \
            CLOSING(clew_leave_with_status(REAL(width, call)(__VA_ARGS__, status), status),        \
                    clew_close_transfer(transfer, outcome, status)),                               \
            __VA_ARGS__, status)

/* The data of a split collective is not followed to its end. */
#define BEGINNING(width, call, entry, ...)                                                         \
    WRAPPER(width, call, entry,                                                                    \
            CLOSING(clew_leave(REAL(width, call)(__VA_ARGS__)),                                    \
                    clew_close_transfer(transfer, MPI_ERR_PENDING, NULL)),                         \
            __VA_ARGS__)

// clang-format off

#define AT_POINTER(data) ENTER_ACCESS(OWN_POINTER, 0, data), file, data, count, datatype
#define AT_SHARED(data) ENTER_ACCESS(SHARED_POINTER, 0, data), file, data, count, datatype
#define AT_OFFSET(data) ENTER_ACCESS(OFFSET, offset, data), file, offset, data, count, datatype
#define FILE_ACCESS(verb, data)                                                \
    BOTH(ACCESSING,  File_##verb,                 AT_POINTER(data))            \
    BOTH(ACCESSING,  File_##verb##_all,           AT_POINTER(data))            \
    BOTH(ACCESSING,  File_##verb##_shared,        AT_SHARED(data))             \
    BOTH(ACCESSING,  File_##verb##_ordered,       AT_SHARED(data))             \
    BOTH(ACCESSING,  File_##verb##_at,            AT_OFFSET(data))             \
    BOTH(ACCESSING,  File_##verb##_at_all,        AT_OFFSET(data))             \
    BOTH(MOVING,     File_i##verb,                AT_POINTER(data))            \
    BOTH(MOVING,     File_i##verb##_all,          AT_POINTER(data))            \
    BOTH(MOVING,     File_i##verb##_shared,       AT_SHARED(data))             \
    BOTH(MOVING,     File_i##verb##_at,           AT_OFFSET(data))             \
    BOTH(MOVING,     File_i##verb##_at_all,       AT_OFFSET(data))             \
    BOTH(BEGINNING,  File_##verb##_all_begin,     AT_POINTER(data))            \
    BOTH(BEGINNING,  File_##verb##_ordered_begin, AT_SHARED(data))             \
    BOTH(BEGINNING,  File_##verb##_at_all_begin,  AT_OFFSET(data))             \
    PLAIN(RETURNING, File_##verb##_all_end,       ON_FILE, file, data, status) \
    PLAIN(RETURNING, File_##verb##_ordered_end,   ON_FILE, file, data, status) \
    PLAIN(RETURNING, File_##verb##_at_all_end,    ON_FILE, file, data, status)

FILE_ACCESS(read, recvbuf)
FILE_ACCESS(write, sendbuf)
PLAIN(WRAPPER, File_close, MPI_File handle = fileptr ? *fileptr : MPI_FILE_NULL; clew_forget_view(handle),
      clew_leave(FREEING(SMALL, File_close, ENTER_ON(handle, CLEW_STREAM_NO_ROOT), fileptr)), fileptr)
PLAIN(TIMED,     File_delete,        name, info)
PLAIN(RETURNING, File_sync,          ON_FILE, file)
PLAIN(RETURNING, File_set_info,      ON_FILE, file, info)
PLAIN(SETTING,   File_seek,          clew_note_seek(file), file, offset, mode)
