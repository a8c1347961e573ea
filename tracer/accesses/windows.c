#include "accesses/windows.h"

#include "accesses/type-maps.h"
#include "accesses/window-memory.h"
#include "mpi/annotations.h"
#include "mpi/datatypes.h"
#include "mpi/hush.h"
#include "mpi/objects.h"
#include "stream/latest-call.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_HINT = 32 };

static const char *read_hint(MPI_Info info, const char *key, char value[LONGEST_HINT + 1]) {
    int is_set = 0;
    if (info != MPI_INFO_NULL)
        PMPI_Info_get(info, key, LONGEST_HINT, value, &is_set);
    return is_set ? value : "";
}

/* The standard's values of accumulate_ops all begin alike. MPIs add others that allow more. */
static unsigned traits_of(MPI_Info info) {
    char value[LONGEST_HINT + 1];
    const char *ops = read_hint(info, "accumulate_ops", value);
    unsigned traits =
        *ops && strncmp(ops, "same_op", strlen("same_op")) != 0 ? CLEW_WINDOW_MIXES_REDUCTIONS : 0;
    return traits |
           (strcmp(read_hint(info, "no_locks", value), "true") == 0 ? CLEW_WINDOW_NO_LOCKS : 0);
}

void clew_note_window(const ClewCaller *caller, MPI_Win window, const ClewWindowMemory *memory) {
    if (!clew_lock())
        return;
    uint32_t number = clew_object(CLEW_OBJECT_WINDOW, CLEW_KEY(window))->number;
    clew_annotate(&(ClewAnnotation){
        CLEW_ANNOTATION_WINDOW,
        CLEW_NUMBERS(memory->size, memory->unit, memory->traits | traits_of(memory->info)),
        number + 1});
    clew_expose(caller, &(ClewExposure){window, number, (uintptr_t)memory->base, memory->size,
                                        (uintptr_t)memory->base, memory->is_programs});
    clew_unlock();
}

void clew_note_attached(const ClewCaller *caller, MPI_Win window, const void *base, MPI_Aint size) {
    if (!clew_lock())
        return;
    uint32_t number = clew_object(CLEW_OBJECT_WINDOW, CLEW_KEY(window))->number;
    clew_annotate(&(ClewAnnotation){CLEW_ANNOTATION_ATTACHED,
                                    CLEW_NUMBERS((int64_t)(uintptr_t)base, size), number + 1});
    clew_expose(caller, &(ClewExposure){window, number, (uintptr_t)base, size});
    clew_unlock();
}

static uint32_t number_of(const ClewMessageBuffer *buffer) {
    return buffer->is_used ? clew_datatype(buffer->datatype)->number : 0;
}

static uint8_t *put_origin(uint8_t *out, const ClewMessageBuffer *buffer, uint32_t datatype) {
    return buffer->is_used ? clew_put(clew_put(out, (uint64_t)buffer->count), datatype) : out;
}

void clew_enter_remote_access(ClewCaller *caller, const ClewRemoteAccess *access) {
    if (!clew_lock())
        return;
    int target = clew_stored_rank(access->target);
    uint32_t window = clew_object(CLEW_OBJECT_WINDOW, CLEW_KEY(access->window))->number;
    ClewEntry datatype = *clew_datatype(access->datatype);
    uint32_t map = clew_type_map(datatype.layout);
    uint32_t outgoing = number_of(&access->out);
    uint32_t incoming = number_of(&access->in);
    uint8_t *out = clew_begin_entry(caller, 11 * CLEW_NUMBER_BYTES);
    if (out) {
        out = clew_put_signed(clew_put_signed(clew_put(out, window), target), access->place);
        out = clew_put(clew_put(out, (uint64_t)access->count), datatype.number);
        out = clew_put(clew_put(out, clew_reduction_code(access->reduction)), map);
        out = put_origin(put_origin(out, &access->out, outgoing), &access->in, incoming);
        clew_writer_finish(CLEW_RECORD_ENTER, out);
    } else {
        clew_latest_set_envelope(window, target, CLEW_STREAM_ANY);
    }
    clew_unlock();
}

void clew_enter_with_group(ClewCaller *caller, MPI_Win window, MPI_Group group) {
    if (!clew_lock())
        return;
    MPI_Errhandler handler = clew_hush_errors();
    ClewRanks members = group && group != MPI_GROUP_NULL ? clew_world_ranks(group) : (ClewRanks){0};
    clew_restore_errors(handler);
    clew_enter_on_object(caller, CLEW_KEY(window), CLEW_STREAM_NO_ROOT, &members);
    free(members.ranks);
    clew_unlock();
}

void clew_enter_lock(ClewCaller *caller, MPI_Win window, int target, int mode) {
    if (!clew_lock())
        return;
    uint32_t number = clew_object(CLEW_OBJECT_WINDOW, CLEW_KEY(window))->number;
    uint8_t *out = clew_begin_entry(caller, 3 * CLEW_NUMBER_BYTES);
    if (out)
        clew_writer_finish(CLEW_RECORD_ENTER, clew_put(clew_put_signed(clew_put(out, number),
                                                                       clew_stored_rank(target)),
                                                       mode == MPI_LOCK_EXCLUSIVE));
    else
        clew_latest_set_envelope(number, clew_stored_rank(target), CLEW_STREAM_ANY);
    clew_unlock();
}

void clew_note_assertions(int assertions) {
    const int modes[] = {MPI_MODE_NOCHECK, MPI_MODE_NOSTORE, MPI_MODE_NOPUT, MPI_MODE_NOPRECEDE,
                         MPI_MODE_NOSUCCEED};
    int64_t stored = 0;
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        stored |= assertions & modes[i] ? 1 << i : 0;
    if (stored)
        clew_annotate(&(ClewAnnotation){CLEW_ANNOTATION_ASSERTIONS, CLEW_NUMBERS(stored)});
}
