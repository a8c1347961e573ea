#include "shmem/objects.h"

#include "accesses/window-memory.h"
#include "mpi/annotations.h"
#include "mpi/comms.h"

#include <link.h>
#include <stdlib.h>

/* Static data counts from the program's base, and the heap from its first allocation plus this. */
#define HEAP_PLACE ((uintptr_t)1 << (sizeof(void *) == 8 ? 48 : 30))

/* MPI gives its own objects no negative tags. Those of locks lie below. */
enum { SHMEM_TAG = -1 };

char clew_symmetric_handle;

static struct {
    uintptr_t program;
    uintptr_t static_start;
    uintptr_t static_end;
    uintptr_t heap; /* 0 until the first allocation */
    int rank;
    int size;
} own;

static ClewTable handles;

/* The same for the same key and kind, and aligned as none of MPI's is. */
static uintptr_t make_up_handle(uintptr_t key, const void *kind) {
    ClewEntry *entry = clew_table_get(&handles, key, kind);
    return 2 * (uintptr_t)(entry->is_defined ? entry : clew_table_define(&handles, entry))->number +
           1;
}

static uint32_t define(ClewObjectKind kind, uintptr_t handle, ClewActiveSet set, int tag) {
    const ClewEntry *known = clew_object_entry(kind, handle);
    if (known->is_defined)
        return known->number;
    int stride = set.log_stride >= 0 && set.log_stride < 31 ? 1 << set.log_stride : 0;
    bool is_valid = set.start >= 0 && set.size > 0 && stride > 0 &&
                    set.start + (int64_t)(set.size - 1) * stride < own.size;
    ClewRanks members = clew_new_ranks(is_valid ? set.size : 0, is_valid ? set.size : 0);
    for (int i = 0; i < members.n; i++)
        members.ranks[i] = set.start + i * stride;
    uint32_t number =
        clew_define_set(kind, handle, &members, is_valid ? (own.rank - set.start) / stride : 0, tag)
            ->number;
    free(members.ranks);
    return number;
}

static uint32_t define_window(uintptr_t handle, int tag) {
    return define(CLEW_OBJECT_WINDOW, handle, (ClewActiveSet){0, 0, own.size}, tag);
}

static void expose(const ClewCaller *caller, uintptr_t base, size_t size) {
    uint32_t number = define_window(CLEW_KEY(CLEW_SYMMETRIC_WINDOW), SHMEM_TAG);
    MPI_Aint place = clew_symmetric_place((const void *)base);
    clew_annotate(&(ClewAnnotation){CLEW_ANNOTATION_ATTACHED, CLEW_NUMBERS(place, (int64_t)size),
                                    number + 1});
    clew_expose(caller, &(ClewExposure){CLEW_SYMMETRIC_WINDOW, number, base, (int64_t)size,
                                        base - (uintptr_t)place});
}

/* The program comes first. */
static int find_static_data(struct dl_phdr_info *program, size_t size, void *unused) {
    (void)size, (void)unused;
    own.program = program->dlpi_addr;
    for (const ElfW(Phdr) *segment = program->dlpi_phdr;
         segment < program->dlpi_phdr + program->dlpi_phnum; segment++) {
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        own.static_start = own.static_start ? own.static_start : own.program + segment->p_vaddr;
        own.static_end = own.program + segment->p_vaddr + segment->p_memsz;
    }
    return true;
}

void clew_expose_static_data(const ClewCaller *caller) {
    if (!clew_lock())
        return;
    PMPI_Group_rank(clew_tracer.world, &own.rank);
    PMPI_Group_size(clew_tracer.world, &own.size);
    dl_iterate_phdr(find_static_data, NULL);
    clew_annotate(&(ClewAnnotation){
        CLEW_ANNOTATION_WINDOW,
        CLEW_NUMBERS(0, 1,
                     CLEW_WINDOW_DYNAMIC | CLEW_WINDOW_MIXES_REDUCTIONS | CLEW_WINDOW_SYMMETRIC),
        define_window(CLEW_KEY(CLEW_SYMMETRIC_WINDOW), SHMEM_TAG) + 1});
    expose(caller, own.static_start, own.static_end - own.static_start);
    clew_unlock();
}

void clew_expose_allocation(const ClewCaller *caller, const void *base, size_t size) {
    if (!base || !clew_lock())
        return;
    own.heap = own.heap ? own.heap : (uintptr_t)base;
    expose(caller, (uintptr_t)base, size);
    clew_unlock();
}

void clew_conceal_allocation(const ClewCaller *caller, const void *base) {
    clew_conceal(caller, CLEW_SYMMETRIC_WINDOW, base);
}

MPI_Aint clew_symmetric_place(const volatile void *pointer) {
    uintptr_t address = (uintptr_t)pointer;
    return (MPI_Aint)(address >= own.static_start && address < own.static_end
                          ? address - own.program
                          : address - own.heap + HEAP_PLACE);
}

MPI_Comm clew_comm_of_set(ClewActiveSet set) {
    if (!clew_lock())
        return MPI_COMM_NULL;
    set.log_stride *= set.size > 1;
    uintptr_t handle = make_up_handle(
        ((uintptr_t)set.start * (uintptr_t)(own.size + 1) + (uintptr_t)set.size) * 32 +
            (uintptr_t)set.log_stride,
        &own.rank);
    define(CLEW_OBJECT_COMM, handle, set, SHMEM_TAG);
    clew_unlock();
    return (MPI_Comm)handle;
}

MPI_Comm clew_comm_of_all(void) {
    return clew_comm_of_set((ClewActiveSet){0, 0, own.size});
}

MPI_Win clew_window_of_lock(const volatile void *lock) {
    if (!clew_lock())
        return MPI_WIN_NULL;
    uintptr_t place = (uintptr_t)clew_symmetric_place(lock);
    uintptr_t handle = make_up_handle(place, &own.size);
    uint64_t index = place / sizeof(long) % (1 << 28) * 2 + (place > own.static_end - own.program);
    define_window(handle, SHMEM_TAG - 1 - (int)index);
    clew_unlock();
    return (MPI_Win)handle;
}

MPI_Datatype clew_spaced_type(MPI_Datatype element, int count, ptrdiff_t stride) {
    static ClewTable types;
    if ((count == 1 && stride == 1) || !clew_lock())
        return element;
    ClewEntry *entry = clew_table_get(&types, (uintptr_t)(stride * 32 + count), element);
    MPI_Datatype spaced = entry->pointer;
    if (!spaced) {
        MPI_Datatype block;
        int size;
        PMPI_Type_contiguous(count, element, &block);
        PMPI_Type_size(block, &size);
        PMPI_Type_create_resized(block, 0, size * stride, &spaced);
        PMPI_Type_free(&block);
        entry->pointer = spaced;
    }
    clew_unlock();
    return spaced;
}
