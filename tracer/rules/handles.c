#include "rules/handles.h"

#include "rules/predefined.h"
#include "stream/writer.h"

#include <errno.h>
#include <stdlib.h>

ClewHandle *clew_recent_handles[CLEW_N_HANDLE_KINDS][1 << CLEW_RECENT_HANDLE_BITS];
static ClewTable handles;

static ClewHandle *remember(ClewSubject kind, ClewHandle *handle) {
    __atomic_store_n(clew_recent_handle(kind, handle->key), handle, __ATOMIC_RELEASE);
    return handle;
}

static ClewHandle *look_up(ClewSubject kind, uintptr_t key) {
    ClewHandle *recent = *clew_recent_handle(kind, key);
    if (recent && recent->key == key)
        return recent;
    const ClewEntry *entry = clew_table_peek(&handles, key, clew_recent_handles[kind]);
    return entry ? remember(kind, entry->pointer) : NULL;
}

ClewHandle *clew_find_handle(ClewSubject kind, uintptr_t key) {
    ClewHandle *handle = look_up(kind, key);
    return handle || kind != CLEW_SUBJECT_DATATYPE ? handle : clew_adopt_named_datatype(key);
}

ClewHandle *clew_add_handle(ClewSubject kind, uintptr_t key) {
    ClewHandle *handle = look_up(kind, key);
    if (handle)
        return handle;
    handle = calloc(1, sizeof *handle);
    if (!handle) {
        clew_writer_give_up(ENOMEM);
        return NULL;
    }
    handle->key = key;
    clew_table_define(&handles, clew_table_get(&handles, key, clew_recent_handles[kind]))->pointer =
        handle;
    return remember(kind, handle);
}

void clew_describe_comm(ClewHandle *handle, MPI_Comm comm) {
    int is_inter = 0;
    PMPI_Comm_test_inter(comm, &is_inter);
    PMPI_Comm_rank(comm, &handle->rank);
    PMPI_Comm_size(comm, &handle->size);
    handle->is_inter = is_inter;
    handle->n_peers = handle->size;
    handle->topology = MPI_UNDEFINED;
    if (is_inter)
        PMPI_Comm_remote_size(comm, &handle->n_peers);
    else
        PMPI_Topo_test(comm, &handle->topology);
}

#define FOR_EACH_KIND(CASE)                                                                        \
    CASE(COMM, MPI_Comm, MPI_COMM_NULL)                                                            \
    CASE(DATATYPE, MPI_Datatype, MPI_DATATYPE_NULL)                                                \
    CASE(GROUP, MPI_Group, MPI_GROUP_NULL)                                                         \
    CASE(OP, MPI_Op, MPI_OP_NULL)                                                                  \
    CASE(WINDOW, MPI_Win, MPI_WIN_NULL)                                                            \
    CASE(FILE, MPI_File, MPI_FILE_NULL)                                                            \
    CASE(REQUEST, MPI_Request, MPI_REQUEST_NULL)                                                   \
    CASE(MESSAGE, MPI_Message, MPI_MESSAGE_NULL)                                                   \
    CASE(INFO, MPI_Info, MPI_INFO_NULL)                                                            \
    CASE(ERRHANDLER, MPI_Errhandler, MPI_ERRHANDLER_NULL)

uintptr_t clew_null_handle(ClewSubject kind) {
#define NULL_HANDLE(name, Type, null) [CLEW_SUBJECT_##name] = CLEW_KEY(null),
    static const uintptr_t nulls[] = {FOR_EACH_KIND(NULL_HANDLE)};
    return nulls[kind];
}

uintptr_t clew_load_handle(ClewSubject kind, const void *pointer) {
#define SIZE(name, Type, null) [CLEW_SUBJECT_##name] = sizeof(Type),
    static const uint8_t sizes[] = {FOR_EACH_KIND(SIZE)};
    return sizes[kind] == sizeof(int) ? CLEW_KEY(*(const int *)pointer)
                                      : CLEW_KEY(*(void *const *)pointer);
}
