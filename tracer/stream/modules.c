#include "stream/modules.h"

#include "process/bindings.h"
#include "stream/output.h"
#include "stream/writer.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

enum { MOST_KNOWN_MODULES = 256 };

typedef struct {
    uintptr_t base;
    uintptr_t start;
    uintptr_t end;
} Extent;

static ClewTable modules;

/* The named modules again, where a signal handler can look without the lock. */
static Extent known[MOST_KNOWN_MODULES];
static uint32_t n_known;

static size_t padded(size_t size) {
    return (size + 3) & ~(size_t)3;
}

static void read_build_id(ClewModule *module, const char *notes, const char *end) {
    while (notes + sizeof(ElfW(Nhdr)) <= end) {
        ElfW(Nhdr) note;
        memcpy(&note, notes, sizeof note);
        const char *name = notes + sizeof note;
        const char *body = name + padded(note.n_namesz);
        bool is_id = note.n_type == NT_GNU_BUILD_ID && strcmp(name, "GNU") == 0;
        for (size_t i = 0; is_id && i < note.n_descsz && i < CLEW_LONGEST_BUILD_ID; i++)
            snprintf(module->build_id + 2 * i, 3, "%02x", (unsigned char)body[i]);
        notes = body + padded(note.n_descsz);
    }
}

static int find_module(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    ClewModule *module = data;
    if (!clew_segment_at(info, PT_LOAD, module->address))
        return false;
    module->is_program = !*info->dlpi_name;
    module->path = module->is_program ? "/proc/self/exe" : info->dlpi_name;
    module->base = info->dlpi_addr;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        const char *start = (const char *)(info->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE)
            read_build_id(module, start, start + segment->p_memsz);
        if (segment->p_type != PT_LOAD)
            continue;
        module->start = module->start ? module->start : (uintptr_t)start;
        module->end = (uintptr_t)start + segment->p_memsz;
    }
    return true;
}

/* Without a build id, a rebuilt file would pass for the one that ran. */
static void stamp(ClewModule *module) {
    struct stat file;
    if (!*module->build_id && stat(module->path, &file) == 0)
        snprintf(module->build_id, sizeof module->build_id, CLEW_MODULE_STAMP,
                 (unsigned long long)file.st_size, (unsigned long long)file.st_mtime);
}

static void write_module(ClewModule *module) {
    static char real_path[PATH_MAX];
    static uint8_t body[2 * CLEW_NUMBER_BYTES + sizeof real_path + sizeof module->build_id];
    if (!realpath(module->path, real_path))
        snprintf(real_path, sizeof real_path, "%s",
                 module->is_program ? (const char *)getauxval(AT_EXECFN) : module->path);
    stamp(module);
    uint8_t *end = clew_put_text(clew_put_text(body, real_path), module->build_id);
    clew_writer_add_lasting(CLEW_RECORD_MODULE, body, (size_t)(end - body));
    clew_output_link_module(real_path, module->build_id);
}

static uint32_t module_number(ClewModule *module) {
    ClewEntry *entry = clew_table_get(&modules, module->base, module->path);
    if (entry->is_defined)
        return entry->number;
    int programs_errno = errno;
    write_module(module);
    errno = programs_errno;
    uint32_t number = clew_table_define(&modules, entry)->number;
    if (number < MOST_KNOWN_MODULES) {
        known[number] = (Extent){module->base, module->start, module->end};
        __atomic_store_n(&n_known, number + 1, __ATOMIC_RELEASE);
    }
    return number;
}

ClewModule clew_find_module(const void *address) {
    ClewModule module = {.address = (uintptr_t)address};
    dl_iterate_phdr(find_module, &module);
    return module;
}

ClewPlace clew_place(const void *address) {
    ClewModule module = clew_find_module(address);
    return (ClewPlace){module.path ? module_number(&module) + 1 : 0, module.address - module.base};
}

void clew_name_program(void) {
    clew_place((const void *)getauxval(AT_ENTRY));
}

ClewPlace clew_known_place(uintptr_t address) {
    for (uint32_t i = __atomic_load_n(&n_known, __ATOMIC_ACQUIRE); i-- > 0;)
        if (address >= known[i].start && address < known[i].end)
            return (ClewPlace){i + 1, address - known[i].base};
    return (ClewPlace){0};
}
