#include "routines/settings.h"

#include "stream/modules.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

typedef struct {
    ClewSettings head;
    uint64_t excluded[];
} Section;

static ClewTable sections; /* by module; its Section or NULL */

/* Returns NULL unless all of it is there. A zero byte follows. */
static void *read_part(int file, uint64_t offset, uint64_t size) {
    void *part = size < INT32_MAX ? calloc(size + 1, 1) : NULL;
    if (part && pread(file, part, size, (off_t)offset) == (ssize_t)size)
        return part;
    free(part);
    return NULL;
}

static bool find_header(int file, ElfW(Shdr) * found) {
    ElfW(Ehdr) elf;
    if (pread(file, &elf, sizeof elf, 0) != sizeof elf || elf.e_shstrndx >= elf.e_shnum)
        return false;
    ElfW(Shdr) *headers = read_part(file, elf.e_shoff, elf.e_shnum * sizeof *headers);
    if (!headers)
        return false;
    const ElfW(Shdr) *table = &headers[elf.e_shstrndx];
    char *names = read_part(file, table->sh_offset, table->sh_size);
    bool exists = false;
    for (int i = 0; names && i < elf.e_shnum && !exists; i++) {
        *found = headers[i];
        exists = found->sh_name < table->sh_size &&
                 strcmp(names + found->sh_name, CLEW_SETTINGS_SECTION) == 0;
    }
    free(names);
    free(headers);
    return exists;
}

static Section *read_section(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    ElfW(Shdr) header;
    Section *section = find_header(file, &header) && header.sh_size >= sizeof *section
                           ? read_part(file, header.sh_offset, header.sh_size)
                           : NULL;
    close(file);
    if (section && section->head.n_excluded > (header.sh_size - sizeof *section) / sizeof(uint64_t))
        section->head.n_excluded = 0;
    return section;
}

static const Section *section_at(const void *address, uint64_t *offset) {
    ClewModule module = clew_find_module(address);
    if (!module.path)
        return NULL;
    ClewEntry *entry = clew_table_get(&sections, module.base, module.path);
    if (!entry->is_defined)
        clew_table_define(&sections, entry)->pointer = read_section(module.path);
    *offset = module.address - module.base;
    return entry->pointer;
}

ClewSettings clew_settings_find(const void *function) {
    uint64_t offset;
    const Section *section = section_at((const void *)getauxval(AT_ENTRY), &offset);
    if (!section)
        section = section_at(function, &offset);
    return section ? section->head : (ClewSettings){0};
}

static int compare_offsets(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

bool clew_settings_exclude(const void *function) {
    uint64_t offset;
    const Section *section = section_at(function, &offset);
    return section && bsearch(&offset, section->excluded, section->head.n_excluded, sizeof offset,
                              compare_offsets);
}
