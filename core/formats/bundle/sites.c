#include "formats/bundle/sites.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/bundle/stored-frames.h"
#include "formats/bundle/stored-variables.h"
#include "history/locations.h"
#include "symbols/symbols.h"

#include <string.h>

typedef struct {
    char *key; /* the build id, or else the path */
    char *path;
    char *build_id;
    gboolean opened;
    ClewSymbols *symbols; /* NULL if the file is gone or has been rebuilt */
    GHashTable *frames;   /* an array of ClewStackFrame, by offset */
} Module;

typedef struct {
    ClewStack stack;
    guint32 depth;
    guint32 outer;     /* its own caller's number + 1 */
    ClewQuark routine; /* that has the frame, whatever is inlined into it */
} Caller;

struct ClewSites {
    json_object *known;
    GHashTable *modules;
    GPtrArray *numbered;
    char *kept; /* the bundle's folder of modules */
    GPtrArray *gone;
    ClewStacks *stacks;
    ClewStacks *own_stacks;   /* or NULL */
    GArray *callers;          /* by number + 1 */
    GHashTable *call_sites;   /* by stack */
    ClewSourcePaths *sources; /* or NULL */
};

static void free_module(gpointer data) {
    Module *module = data;
    g_clear_pointer(&module->symbols, clew_symbols_free);
    g_hash_table_unref(module->frames);
    g_free(module->path);
    g_free(module->build_id);
    g_free(module);
}

ClewSites *clew_sites_new(json_object *known, const char *bundle, ClewStacks *stacks) {
    ClewStacks *own_stacks = stacks ? NULL : clew_stacks_new();
    ClewSites sites = {json_object_get(known),
                       g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_module),
                       g_ptr_array_new(),
                       g_build_filename(bundle, CLEW_MODULES_FOLDER, NULL),
                       g_ptr_array_new(),
                       stacks ? stacks : own_stacks,
                       own_stacks,
                       g_array_new(FALSE, TRUE, sizeof(Caller)),
                       g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return g_memdup2(&sites, sizeof sites);
}

void clew_sites_free(ClewSites *sites) {
    json_object_put(sites->known);
    g_hash_table_unref(sites->modules);
    g_ptr_array_unref(sites->numbered);
    g_ptr_array_unref(sites->gone);
    g_clear_pointer(&sites->own_stacks, clew_stacks_free);
    g_array_unref(sites->callers);
    g_hash_table_unref(sites->call_sites);
    g_free(sites->kept);
    g_free(sites);
}

void clew_sites_note_sources(ClewSites *sites, ClewSourcePaths *paths) {
    sites->sources = paths;
}

ClewSourcePaths *clew_sites_get_sources(const ClewSites *sites) {
    return sites->sources;
}

void clew_sites_begin_stream(ClewSites *sites) {
    g_ptr_array_set_size(sites->numbered, 0);
    g_array_set_size(sites->callers, 1);
}

static Module *find_module(const ClewSites *sites, const char *path, const char *build_id) {
    Module *module = g_hash_table_lookup(sites->modules, *build_id ? build_id : path);
    if (module)
        return module;
    module = g_new0(Module, 1);
    module->path = g_strdup(path);
    module->build_id = g_strdup(build_id);
    module->key = *build_id ? module->build_id : module->path;
    module->frames = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_hash_table_insert(sites->modules, module->key, module);
    clew_source_paths_add_module(sites->sources, path);
    return module;
}

void clew_sites_read_module(ClewSites *sites, ClewBytes *body) {
    g_autofree char *path = clew_bytes_text(body);
    g_autofree char *build_id = clew_bytes_text(body);
    g_ptr_array_add(sites->numbered, find_module(sites, path, build_id));
}

static ClewSymbols *symbols_of(const ClewSites *sites, Module *module) {
    if (module->opened)
        return module->symbols;
    g_autofree char *kept = g_build_filename(sites->kept, module->build_id, NULL);
    module->opened = TRUE;
    module->symbols = clew_symbols_open(module->path, module->build_id);
    if (!module->symbols && !strchr(module->build_id, G_DIR_SEPARATOR))
        module->symbols = clew_symbols_open_copy(kept, module->path, module->build_id);
    if (!module->symbols)
        g_ptr_array_add(sites->gone, module);
    return module->symbols;
}

void clew_sites_list_gaps(const ClewSites *sites, ClewBuilder *builder) {
    for (guint i = 0; i < sites->gone->len; i++) {
        g_autofree char *name = g_path_get_basename(((const Module *)sites->gone->pdata[i])->path);
        g_autofree char *reason = g_strdup_printf(
            "files whose source lines are gone, since they were rebuilt or removed (%s)", name);
        clew_builder_add_gap(builder, clew_quark_text(clew_intern_text(reason, -1)), 1);
    }
}

static char *make_key(const Module *module, char kind, guint64 offset) {
    return g_strdup_printf("%s%c0x%" G_GINT64_MODIFIER "x", module->key, kind, offset);
}

/* Returns NULL for an address that lay in no module. */
static Module *read_place(const ClewSites *sites, ClewBytes *body, guint64 *offset) {
    guint32 holder = clew_bytes_index(body, sites->numbered->len + 1);
    *offset = clew_bytes_number(body);
    return holder ? sites->numbered->pdata[holder - 1] : NULL;
}

/* What a module that is gone gives is not stored, so that the trace goes on saying so. */
static GArray *resolve_frames(const ClewSites *sites, Module *module, guint64 offset) {
    g_autofree char *key = make_key(module, '#', offset);
    GArray *frames = clew_load_frames(json_object_object_get(sites->known, key));
    if (frames)
        return frames;
    if (!symbols_of(sites, module)) {
        ClewStackFrame frame = clew_frame_of_offset(module->path, offset);
        return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof frame), &frame, 1);
    }
    frames = clew_symbols_frames(module->symbols, offset);
    json_object_object_add(sites->known, key, clew_store_frames(frames));
    return frames;
}

static const GArray *frames_at(const ClewSites *sites, Module *module, guint64 offset) {
    GArray *frames = g_hash_table_lookup(module->frames, GSIZE_TO_POINTER(offset));
    if (frames)
        return frames;
    frames = resolve_frames(sites, module, offset);
    for (guint i = 0; i < frames->len; i++)
        g_array_index(frames, ClewStackFrame, i).module = clew_intern_text(module->path, -1);
    g_hash_table_insert(module->frames, GSIZE_TO_POINTER(offset), frames);
    if (sites->sources && symbols_of(sites, module))
        clew_symbols_note_sources(module->symbols, offset, frames, sites->sources);
    return frames;
}

static ClewStack push(const ClewSites *sites, ClewStack caller, ClewStackFrame frame) {
    frame.caller = caller;
    return clew_stacks_push(sites->stacks, frame);
}

ClewStack clew_sites_push(ClewSites *sites, ClewStack caller, const char *path,
                          const char *build_id, guint64 offset) {
    const GArray *frames = frames_at(sites, find_module(sites, path, build_id), offset);
    for (guint i = 0; i < frames->len; i++)
        caller = push(sites, caller, g_array_index(frames, ClewStackFrame, i));
    return caller;
}

ClewStackFrame clew_script_frame(const char *function, const char *path, guint32 line) {
    g_autofree char *file = g_path_get_basename(path);
    g_autofree char *place = g_strdup_printf("%s:%u", file, line);
    return (ClewStackFrame){.function = clew_intern_text(function, -1),
                            .file = clew_intern_text(file, -1),
                            .line = line,
                            .place = clew_intern_text(place, -1),
                            .owner = clew_owner_of_script(path)};
}

/* A path that was redacted no longer tells the owner, which then follows it. */
ClewStackFrame clew_sites_read_script_frame(ClewSites *sites, ClewBytes *body) {
    guint32 line = clew_bytes_index(body, G_MAXINT32);
    g_autofree char *function = clew_bytes_text(body);
    g_autofree char *path = clew_bytes_text(body);
    ClewStackFrame frame = clew_script_frame(function, path, line);
    clew_source_paths_add(sites->sources, &frame, path);
    if (body->next < body->end)
        frame.owner = clew_bytes_index(body, CLEW_CODE_RUNTIME + 1);
    return frame;
}

/* Calls that differ only in the runtime's frames, as an interpreter's do, are from one stack. */
static void add_frame(const ClewSites *sites, Caller *caller, ClewStackFrame frame) {
    if (frame.owner == CLEW_CODE_RUNTIME || caller->depth == CLEW_MAX_STACK_DEPTH)
        return;
    caller->stack = push(sites, caller->stack, frame);
    caller->depth++;
}

void clew_sites_read_caller(ClewSites *sites, ClewRecord type, ClewBytes *body) {
    guint32 outer = clew_bytes_index(body, sites->callers->len);
    Caller caller = g_array_index(sites->callers, Caller, outer);
    guint64 offset;
    Module *module = type == CLEW_RECORD_CALLER ? read_place(sites, body, &offset) : NULL;
    const GArray *frames = module ? frames_at(sites, module, offset) : NULL;
    for (guint i = 0; frames && i < frames->len; i++)
        add_frame(sites, &caller, g_array_index(frames, ClewStackFrame, i));
    if (type == CLEW_RECORD_SCRIPT_CALLER)
        add_frame(sites, &caller, clew_sites_read_script_frame(sites, body));
    caller.outer = outer;
    caller.routine = frames ? g_array_index(frames, ClewStackFrame, 0).function : 0;
    g_array_append_val(sites->callers, caller);
}

ClewStack clew_sites_stack_of(const ClewSites *sites, guint32 caller) {
    return g_array_index(sites->callers, Caller, caller).stack;
}

ClewQuark clew_sites_routine_around(const ClewSites *sites, guint32 caller, guint32 depth) {
    for (; caller > 0 && depth > 0; depth--)
        caller = g_array_index(sites->callers, Caller, caller).outer;
    return g_array_index(sites->callers, Caller, caller).routine;
}

ClewVariable clew_sites_read_variable(ClewSites *sites, ClewBytes place) {
    ClewStorage storage = {0};
    ClewVariable variable = {0};
    Module *module = read_place(sites, &place, &storage.address);
    storage.is_in_frame = place.next < place.end;
    if (storage.is_in_frame) {
        storage.from_frame_end = clew_bytes_signed(&place);
        storage.from_frame_pointer = clew_bytes_signed(&place);
    }
    if (!module || place.damaged)
        return variable;
    g_autofree char *key = clew_variable_key(module->key, &storage);
    if (clew_load_variable(json_object_object_get(sites->known, key), &variable) ||
        !symbols_of(sites, module))
        return variable;
    variable = clew_symbols_variable(module->symbols, &storage);
    json_object_object_add(sites->known, key, clew_store_variable(&variable));
    return variable;
}

/* Version 1 of the manifest has the site's text in place of its frames. */
static ClewQuark describe_site(const ClewSites *sites, Module *module, guint64 offset) {
    g_autofree char *key = make_key(module, '+', offset);
    json_object *known = json_object_object_get(sites->known, key);
    if (json_object_is_type(known, json_type_string))
        return clew_intern_text(json_object_get_string(known), -1);
    const GArray *frames = frames_at(sites, module, offset);
    const ClewStackFrame *best = NULL;
    for (guint i = 0; i < frames->len; i++)
        if (!best || g_array_index(frames, ClewStackFrame, i).owner <= best->owner)
            best = &g_array_index(frames, ClewStackFrame, i);
    return best ? best->place : 0;
}

ClewCallSite clew_sites_describe_call(ClewSites *sites, const ClewSite *site) {
    ClewStack stack = g_array_index(sites->callers, Caller, site->caller).stack;
    if (stack == CLEW_NO_STACK)
        return (ClewCallSite){site->call, clew_sites_describe(sites, site->holder, site->offset)};
    ClewCallSite *known = g_hash_table_lookup(sites->call_sites, GUINT_TO_POINTER(stack));
    if (!known) {
        known = g_new(ClewCallSite, 1);
        *known = clew_call_site_of_stack(sites->stacks, 0, stack);
        g_hash_table_insert(sites->call_sites, GUINT_TO_POINTER(stack), known);
    }
    known->call = site->call;
    return *known;
}

ClewQuark clew_sites_describe(ClewSites *sites, guint32 holder, guint64 offset) {
    return holder > 0 && holder <= sites->numbered->len
               ? describe_site(sites, sites->numbered->pdata[holder - 1], offset)
               : 0;
}

ClewQuark clew_sites_read_site(ClewSites *sites, ClewBytes *body) {
    guint64 offset;
    Module *module = read_place(sites, body, &offset);
    return module ? describe_site(sites, module, offset) : 0;
}

gboolean clew_site_has_line(ClewQuark site) {
    return !strstr(clew_quark_text(site), "+0x");
}

/* A list of the name, the signature and, if it is known, the place. */
static json_object *resolve_routine(const ClewSites *sites, Module *module, guint64 offset) {
    g_auto(ClewSymbol) symbol = {0};
    if (!symbols_of(sites, module) || !clew_symbols_find(module->symbols, offset, &symbol)) {
        symbol.name = g_strdup(clew_quark_text(clew_frame_of_offset(module->path, offset).place));
        symbol.signature = g_strdup(symbol.name);
    }
    json_object *list = json_object_new_array();
    json_object_array_add(list, json_object_new_string(symbol.name));
    json_object_array_add(list, json_object_new_string(symbol.signature));
    if (symbol.file) {
        g_autofree char *file = g_path_get_basename(symbol.file);
        g_autofree char *place = g_strdup_printf("%s:%d", file, symbol.line);
        json_object_array_add(list, json_object_new_string(place));
    }
    return list;
}

static ClewQuark text_at(json_object *list, gsize i) {
    const char *text = json_object_get_string(json_object_array_get_idx(list, i));
    return text ? clew_intern_text(text, -1) : 0;
}

ClewRoutineName clew_sites_read_routine(ClewSites *sites, ClewBytes *body) {
    ClewQuark unknown = clew_intern("unknown");
    guint64 offset;
    Module *module = read_place(sites, body, &offset);
    if (!module)
        return (ClewRoutineName){unknown};
    g_autofree char *key = make_key(module, '@', offset);
    json_object *known = json_object_object_get(sites->known, key);
    if (!json_object_is_type(known, json_type_array))
        json_object_object_add(sites->known, key, known = resolve_routine(sites, module, offset));
    ClewQuark name = text_at(known, 0);
    return (ClewRoutineName){name ? name : unknown, text_at(known, 1), text_at(known, 2)};
}
