#include "replay/stacks.h"

#include "base/text.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Dwfl *session;
    Dwfl_Module *code; /* or NULL */
} Module;

static void free_module(gpointer module) {
    dwfl_end(((Module *)module)->session);
    g_free(module);
}

ClewModules *clew_modules_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_module);
}

static Dwfl_Module *open_module(ClewModules *modules, const char *path) {
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_build_id_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    Module *module = g_hash_table_lookup(modules, path);
    if (module)
        return module->code;
    g_hash_table_insert(modules, g_strdup(path), module = g_new0(Module, 1));
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    module->session = dwfl_begin(&callbacks);
    module->code = dwfl_report_elf(module->session, path, path, -1, 0, TRUE);
    dwfl_report_end(module->session, NULL, NULL);
    return module->code;
}

static ClewQuark intern(const char *text) {
    return text ? clew_intern_text(text, -1) : 0;
}

static ClewQuark intern_source(Dwarf_Die *unit, const char *file) {
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    g_autofree char *path =
        folder && g_path_is_absolute(folder) ? g_canonicalize_filename(file, folder) : NULL;
    return intern(path ? path : file);
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

static void move_to_caller(ClewLiveFrame *frame, Dwarf_Die *unit, Dwarf_Die *inlined) {
    Dwarf_Files *files;
    const char *file = dwarf_getsrcfiles(unit, &files, NULL) == 0
                           ? dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), NULL, NULL)
                           : NULL;
    frame->file = file ? intern_source(unit, file) : frame->file;
    frame->line = (int)number_of(inlined, DW_AT_call_line);
}

/* Leaves in `frame` the function that the code physically lies in. */
static void add_inlined(GArray *frames, ClewLiveFrame *frame, Dwarf_Die *unit, Dwarf_Addr pc) {
    Dwarf_Die *innermost = NULL;
    Dwarf_Die *scopes = NULL;
    int n = dwarf_getscopes(unit, pc, &innermost) > 0 ? dwarf_getscopes_die(innermost, &scopes) : 0;
    for (int i = 0; i < n; i++) {
        int tag = dwarf_tag(&scopes[i]);
        if (tag == DW_TAG_inlined_subroutine) {
            ClewLiveFrame inner = *frame;
            inner.function = intern(dwarf_diename(&scopes[i]));
            g_array_append_val(frames, inner);
            move_to_caller(frame, unit, &scopes[i]);
        } else if (tag == DW_TAG_subprogram) {
            const char *name = dwarf_diename(&scopes[i]);
            frame->function = name ? intern(name) : frame->function;
            break;
        }
    }
    free(innermost);
    free(scopes);
}

static void add_frames(GArray *frames, ClewLiveFrame frame, Dwfl_Module *code, guint64 offset) {
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = code ? dwfl_module_addrdie(code, offset, &bias) : NULL;
    Dwfl_Line *entry = unit ? dwfl_module_getsrc(code, offset) : NULL;
    const char *file = entry ? dwfl_lineinfo(entry, NULL, &frame.line, NULL, NULL, NULL) : NULL;
    frame.function = intern(code ? dwfl_module_addrname(code, offset) : NULL);
    if (file) {
        frame.file = intern_source(unit, file);
        add_inlined(frames, &frame, unit, offset - bias);
    }
    g_array_append_val(frames, frame);
}

/* What lies beyond main() is the C library's start-up. */
static gboolean ends_in_main(const GArray *frames) {
    return frames->len > 0 &&
           g_array_index(frames, ClewLiveFrame, frames->len - 1).function == clew_intern("main");
}

GArray *clew_modules_read_stack(ClewModules *modules, const char *text) {
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(ClewLiveFrame));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && **line && !ends_in_main(frames); line++) {
        char *rest;
        ClewLiveFrame frame = {.address = g_ascii_strtoull(*line, &rest, 16)};
        guint64 offset = g_ascii_strtoull(rest, &rest, 16);
        const char *path = rest + (*rest == ' ');
        frame.file = intern(path);
        add_frames(frames, frame, open_module(modules, path), offset);
    }
    return frames;
}

void clew_append_frame_place(GString *out, const ClewLiveFrame *frame) {
    const char *name = frame->file ? basename(clew_quark_text(frame->file)) : "?";
    if (frame->line > 0)
        g_string_append_printf(out, "%s:%d", name, frame->line);
    else if (frame->function)
        g_string_append_printf(out, "%s in %s", clew_quark_text(frame->function), name);
    else
        g_string_append(out, name);
}
