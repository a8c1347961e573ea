#include "names.h"

#include "writer.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FORGOTTEN UINT32_MAX

typedef struct {
    uint64_t key;
    uint32_t number;
    bool used;
} Slot;

typedef struct {
    Slot *slots;
    size_t capacity;
    size_t count;
    uint32_t n_numbers;
} Table;

static Table modules, sites, datatypes, comms;

static Slot *find_slot(const Table *table, uint64_t key) {
    for (size_t i = (key * 0x9e3779b97f4a7c15U) >> 32;; i++) {
        Slot *slot = &table->slots[i & (table->capacity - 1)];
        if (!slot->used || slot->key == key)
            return slot;
    }
}

static bool grow(Table *table) {
    Table old = *table;
    Slot *slots = calloc(old.capacity ? old.capacity * 2 : 64, sizeof *slots);
    if (!slots)
        return false;
    table->slots = slots;
    table->capacity = old.capacity ? old.capacity * 2 : 64;
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].used)
            *find_slot(table, old.slots[i].key) = old.slots[i];
    free(old.slots);
    return true;
}

/* Returns whether the key is new. Without memory it is numbered anew each time, which is still
 * right. */
static bool number_key(Table *table, uint64_t key, uint32_t *number) {
    bool has_room = table->count * 2 < table->capacity || grow(table);
    Slot *slot = has_room ? find_slot(table, key) : &(Slot){0};
    bool is_new = !slot->used || slot->number == FORGOTTEN;
    table->count += has_room && !slot->used;
    if (is_new)
        *slot = (Slot){key, table->n_numbers++, true};
    *number = slot->number;
    return is_new;
}

static void forget(Table *table, uint64_t key) {
    if (table->capacity)
        find_slot(table, key)->number = FORGOTTEN;
}

typedef struct {
    uintptr_t address;
    uintptr_t base;
    const char *path; /* NULL until found */
    char build_id[129];
} Module;

static void read_build_id(Module *module, const char *notes, const char *end) {
    while (notes + sizeof(ElfW(Nhdr)) <= end) {
        ElfW(Nhdr) note;
        memcpy(&note, notes, sizeof note);
        const char *body = notes + sizeof note + ((note.n_namesz + 3) & ~3U);
        for (size_t i = 0; note.n_type == NT_GNU_BUILD_ID && i < note.n_descsz && i < 64; i++)
            snprintf(module->build_id + 2 * i, 3, "%02x", (unsigned char)body[i]);
        notes = body + ((note.n_descsz + 3) & ~3U);
    }
}

static int find_module(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    Module *module = data;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            module->address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            module->path = *info->dlpi_name ? info->dlpi_name : "/proc/self/exe";
    }
    module->base = info->dlpi_addr;
    for (int i = 0; module->path && i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        const char *start = (const char *)(info->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE)
            read_build_id(module, start, start + segment->p_memsz);
    }
    return module->path != NULL;
}

static uint32_t module_number(const Module *module) {
    uint32_t number;
    if (!number_key(&modules, module->base, &number))
        return number;
    char *real_path = realpath(module->path, NULL);
    const char *path = real_path ? real_path : module->path;
    uint8_t *out =
        clew_writer_begin(strlen(path) + sizeof module->build_id + 2UL * CLEW_NUMBER_BYTES);
    if (out)
        clew_writer_finish(CLEW_RECORD_MODULE,
                           clew_put_text(clew_put_text(out, path), module->build_id));
    free(real_path);
    return number;
}

uint32_t clew_site_number(const void *return_address) {
    uint32_t number;
    if (!number_key(&sites, (uintptr_t)return_address, &number))
        return number;
    Module module = {.address = (uintptr_t)return_address};
    dl_iterate_phdr(find_module, &module);
    uint32_t holder = module.path ? module_number(&module) + 1 : 0;
    uint8_t *out = clew_writer_begin(2UL * CLEW_NUMBER_BYTES);
    if (out)
        clew_writer_finish(
            CLEW_RECORD_SITE,
            clew_put(clew_put(out, holder), module.address - (module.path ? module.base : 0)));
    return number;
}

uint32_t clew_datatype_number(MPI_Datatype datatype) {
    uint32_t number;
    if (!number_key(&datatypes, CLEW_HANDLE_BITS(datatype), &number))
        return number;
    MPI_Count size = 0;
    char name[MPI_MAX_OBJECT_NAME] = "";
    if (datatype != MPI_DATATYPE_NULL) {
        PMPI_Type_size_x(datatype, &size);
        PMPI_Type_get_name(datatype, name, &(int){0});
    }
    uint8_t *out = clew_writer_begin(sizeof name + 2UL * CLEW_NUMBER_BYTES);
    if (out)
        clew_writer_finish(CLEW_RECORD_DATATYPE,
                           clew_put_text(clew_put(out, (uint64_t)size), name));
    return number;
}

static int size_of(MPI_Group group) {
    int size = 0;
    if (group != MPI_GROUP_NULL)
        PMPI_Group_size(group, &size);
    return size;
}

static uint8_t *put_group(uint8_t *out, MPI_Group group) {
    MPI_Group world;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    int size = size_of(group);
    out = clew_put(out, (uint64_t)size);
    for (int rank = 0; rank < size; rank++) {
        int world_rank;
        PMPI_Group_translate_ranks(group, 1, &rank, world, &world_rank);
        out =
            clew_put_signed(out, world_rank == MPI_UNDEFINED ? CLEW_STREAM_NO_PROCESS : world_rank);
    }
    PMPI_Group_free(&world);
    return out;
}

uint32_t clew_comm_number(MPI_Comm comm) {
    uint32_t number;
    if (!number_key(&comms, CLEW_HANDLE_BITS(comm), &number))
        return number;
    MPI_Group groups[2] = {MPI_GROUP_NULL, MPI_GROUP_NULL};
    int is_inter = 0;
    if (comm != MPI_COMM_NULL) {
        PMPI_Comm_group(comm, &groups[0]);
        PMPI_Comm_test_inter(comm, &is_inter);
    }
    if (is_inter)
        PMPI_Comm_remote_group(comm, &groups[1]);
    size_t n_ranks = (size_t)size_of(groups[0]) + (size_t)size_of(groups[1]);
    uint8_t *out = clew_writer_begin((n_ranks + 2) * CLEW_NUMBER_BYTES);
    if (out)
        clew_writer_finish(CLEW_RECORD_COMM, put_group(put_group(out, groups[0]), groups[1]));
    for (int i = 0; i < 2; i++)
        if (groups[i] != MPI_GROUP_NULL)
            PMPI_Group_free(&groups[i]);
    return number;
}

void clew_forget_datatype(MPI_Datatype datatype) {
    forget(&datatypes, CLEW_HANDLE_BITS(datatype));
}

void clew_forget_comm(MPI_Comm comm) {
    forget(&comms, CLEW_HANDLE_BITS(comm));
}
