#include "replay/stacks.h"

#include "base/text.h"
#include "symbols/symbols.h"

#include <string.h>

static void free_symbols(gpointer symbols) {
    if (symbols)
        clew_symbols_free(symbols);
}

ClewModules *clew_modules_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_symbols);
}

static ClewSymbols *open_module(ClewModules *modules, const char *path) {
    if (!g_hash_table_contains(modules, path))
        g_hash_table_insert(modules, g_strdup(path), clew_symbols_open(path, NULL));
    return g_hash_table_lookup(modules, path);
}

/* `in_module` has the address and the module's path. */
static void add_frames(GArray *frames, ClewLiveFrame in_module, ClewSymbols *symbols,
                       guint64 instruction) {
    g_autoptr(GArray) named = symbols ? clew_symbols_frames(symbols, instruction + 1) : NULL;
    if (!named)
        g_array_append_val(frames, in_module);
    for (guint i = named ? named->len : 0; i-- > 0;) {
        const ClewStackFrame *frame = &g_array_index(named, ClewStackFrame, i);
        g_autofree char *source =
            frame->file ? clew_symbols_source(symbols, instruction + 1, i) : NULL;
        ClewLiveFrame live = {frame->function,
                              source ? clew_intern_text(source, -1) : in_module.file,
                              (int)frame->line, in_module.address};
        g_array_append_val(frames, live);
    }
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
        frame.file = clew_intern_text(path, -1);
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
