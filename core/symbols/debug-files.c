#include "symbols/debug-files.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

typedef struct {
    const unsigned char *build_id;
    int build_id_length;
    GElf_Word checksum;
} Identity;

static gboolean has_identity(int file, const Identity *wanted) {
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    gboolean fits;
    if (wanted->build_id_length > 0) {
        const void *id;
        fits = elf && dwelf_elf_gnu_build_id(elf, &id) == wanted->build_id_length &&
               memcmp(id, wanted->build_id, (size_t)wanted->build_id_length) == 0;
    } else {
        size_t size;
        const char *bytes = elf_rawfile(elf, &size);
        fits = bytes && crc32_z(0, (const Bytef *)bytes, size) == wanted->checksum;
    }
    elf_end(elf);
    return fits;
}

static void add_by_build_id(GPtrArray *paths, const Identity *wanted) {
    GString *path = g_string_new(DEBUG_ROOT "/.build-id/");
    for (int i = 0; i < wanted->build_id_length; i++)
        g_string_append_printf(path, i == 0 ? "%02x/" : "%02x", wanted->build_id[i]);
    g_ptr_array_add(paths, g_string_free(g_string_append(path, ".debug"), FALSE));
}

/* The places that gdb tries. A link may have the name of the program itself. */
static void add_by_link(GPtrArray *paths, const char *program, const char *link) {
    g_autofree char *real = realpath(program, NULL);
    g_autofree char *folder = g_path_get_dirname(real ? real : program);
    g_autofree char *name = g_path_get_basename(real ? real : program);
    if (!g_str_equal(name, link))
        g_ptr_array_add(paths, g_build_filename(folder, link, NULL));
    g_ptr_array_add(paths, g_build_filename(folder, ".debug", link, NULL));
    g_ptr_array_add(paths, g_build_filename(DEBUG_ROOT, folder, link, NULL));
}

int clew_find_debug_file(Dwfl_Module *module, void **data G_GNUC_UNUSED, const char *path,
                         Dwarf_Addr base G_GNUC_UNUSED, const char *opened_as G_GNUC_UNUSED,
                         const char *link, GElf_Word checksum, char **found) {
    /* A second call asks for the file that dwz shares out, which libdw then finds unaided. */
    Dwarf_Addr bias;
    dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
    if (bias != (Dwarf_Addr)-1)
        return -1;
    Identity wanted = {.checksum = checksum};
    wanted.build_id_length = dwfl_module_build_id(module, &wanted.build_id, &(GElf_Addr){0});
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (wanted.build_id_length > 0)
        add_by_build_id(paths, &wanted);
    if (link)
        add_by_link(paths, path, link);
    for (guint i = 0; i < paths->len; i++) {
        if (!g_file_test(paths->pdata[i], G_FILE_TEST_IS_REGULAR))
            continue;
        int file = open(paths->pdata[i], O_RDONLY | O_CLOEXEC);
        if (file < 0)
            continue;
        if (has_identity(file, &wanted)) {
            *found = strdup(paths->pdata[i]);
            return file;
        }
        close(file);
    }
    return -1;
}
