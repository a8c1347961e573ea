#include "unwinding/mappings.h"

#include "format/stream-format.h"
#include "unwinding/memory.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DELETED " (deleted)"

static ClewMapping mappings[CLEW_MOST_MAPPINGS];
static size_t n_mappings;
static char paths[CLEW_MOST_MAPPINGS * 160];
static size_t paths_size;

static bool read_segment(uintptr_t header, size_t index, ElfW(Phdr) * segment) {
    ElfW(Ehdr) file;
    return clew_peek(header, &file, sizeof file) && memcmp(file.e_ident, ELFMAG, SELFMAG) == 0 &&
           index < file.e_phnum &&
           clew_peek(header + file.e_phoff + index * sizeof *segment, segment, sizeof *segment);
}

static void read_layout(ClewMapping *mapping) {
    ElfW(Phdr) segment;
    bool has_base = false;
    for (size_t i = 0; read_segment(mapping->header, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && !has_base)
            mapping->base = mapping->header - (segment.p_vaddr - segment.p_offset);
        has_base |= segment.p_type == PT_LOAD;
        if (segment.p_type == PT_GNU_EH_FRAME)
            mapping->frame_index = segment.p_vaddr;
    }
    if (mapping->frame_index)
        mapping->frame_index += mapping->base;
    if (!has_base)
        *mapping = (ClewMapping){mapping->start, mapping->end};
}

static const char *keep_path(const char *path) {
    size_t length = strlen(path);
    if (length > strlen(DELETED) && strcmp(path + length - strlen(DELETED), DELETED) == 0)
        length -= strlen(DELETED);
    if (*path != '/' || length >= sizeof paths - paths_size)
        return NULL;
    char *kept = paths + paths_size;
    *(char *)mempcpy(kept, path, length) = '\0';
    paths_size += length + 1;
    return kept;
}

/* A line is "START-END rwxp OFFSET DEVICE INODE PATH". `first` is the latest start of a file. */
static void read_line(char *line, ClewMapping *first) {
    ClewMapping mapping = {strtoull(line, &line, 16)};
    mapping.end = strtoull(line + 1, &line, 16);
    bool is_code = line[3] == 'x';
    uint64_t offset = strtoull(line + strlen(" rwxp"), &line, 16);
    mapping.inode = strtoull(strchrnul(line + 1, ' '), &line, 10);
    line += strspn(line, " ");
    if (offset == 0 && *line)
        *first = mapping;
    if (!is_code || n_mappings == CLEW_MOST_MAPPINGS)
        return;
    if (*line && mapping.inode == first->inode) {
        mapping.header = first->start;
        mapping.path = keep_path(line);
        read_layout(&mapping);
    }
    mappings[n_mappings++] = mapping;
}

void clew_read_mappings(void) {
    static char text[2 * PATH_MAX];
    ClewMapping first = {0};
    size_t size = 0;
    int file = open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    n_mappings = paths_size = 0;
    if (file < 0)
        return;
    for (ssize_t n; (n = read(file, text + size, sizeof text - size)) > 0;) {
        char *line = text;
        size += (size_t)n;
        for (char *end; (end = memchr(line, '\n', size)); line = end + 1) {
            *end = '\0';
            size -= (size_t)(end + 1 - line);
            read_line(line, &first);
        }
        memmove(text, line, size);
    }
    close(file);
}

const ClewMapping *clew_mapping(size_t index) {
    return index < n_mappings ? &mappings[index] : NULL;
}

size_t clew_mapping_index(const ClewMapping *mapping) {
    return (size_t)(mapping - mappings);
}

static int compare_address(const void *key, const void *element) {
    uintptr_t address = *(const uintptr_t *)key;
    const ClewMapping *mapping = element;
    return address < mapping->start ? -1 : address >= mapping->end;
}

const ClewMapping *clew_mapping_at(uintptr_t address) {
    return bsearch(&address, mappings, n_mappings, sizeof *mappings, compare_address);
}

static uintptr_t padded(uintptr_t size) {
    return (size + 3) & ~(uintptr_t)3;
}

static void read_build_id(uintptr_t notes, uintptr_t end, char *id) {
    struct {
        ElfW(Nhdr) head;
        char name[sizeof "GNU"];
    } note;
    while (notes + sizeof note <= end && clew_peek(notes, &note, sizeof note)) {
        uintptr_t body = notes + sizeof note.head + padded(note.head.n_namesz);
        ClewCursor bytes = {body, body + note.head.n_descsz};
        bool is_id =
            note.head.n_type == NT_GNU_BUILD_ID && memcmp(note.name, "GNU", sizeof "GNU") == 0;
        for (size_t i = 0; is_id && i < note.head.n_descsz && i < CLEW_MAPPING_ID_BYTES / 2; i++)
            snprintf(id + 2 * i, 3, "%02x", (unsigned char)clew_take_unsigned(&bytes, 1));
        notes = body + padded(note.head.n_descsz);
    }
}

static bool is_mapped_file(const ClewMapping *mapping, const char *path, struct stat *file) {
    return stat(path, file) == 0 && file->st_ino == mapping->inode;
}

/* A file that has been replaced gets a stamp that fits none. */
void clew_mapping_id(const ClewMapping *mapping, char id[CLEW_MAPPING_ID_BYTES]) {
    ElfW(Phdr) segment;
    struct stat file;
    *id = '\0';
    for (size_t i = 0; read_segment(mapping->header, i, &segment); i++)
        if (segment.p_type == PT_NOTE)
            read_build_id(mapping->base + segment.p_vaddr,
                          mapping->base + segment.p_vaddr + segment.p_memsz, id);
    if (*id)
        return;
    if (!is_mapped_file(mapping, mapping->path, &file) &&
        !is_mapped_file(mapping, "/proc/thread-self/exe", &file))
        file = (struct stat){0};
    snprintf(id, CLEW_MAPPING_ID_BYTES, CLEW_MODULE_STAMP, (unsigned long long)file.st_size,
             (unsigned long long)file.st_mtime);
}
