#include "formats/bundle/sites.h"

#include "base/text.h"
#include "symbols/symbols.h"

#include <string.h>

typedef struct {
    char *key; /* the build id, or else the path */
    char *path;
    char *build_id;
    gboolean opened;
    ClewSymbols *symbols; /* NULL if the file is gone or has been rebuilt */
} Module;

struct ClewSites {
    json_object *known;
    GHashTable *modules;
    GPtrArray *numbered;
    char *kept; /* the bundle's folder of modules */
    GPtrArray *gone;
};

static void free_module(gpointer data) {
    Module *module = data;
    g_clear_pointer(&module->symbols, clew_symbols_free);
    g_free(module->path);
    g_free(module->build_id);
    g_free(module);
}

ClewSites *clew_sites_new(json_object *known, const char *bundle) {
    ClewSites *sites = g_new(ClewSites, 1);
    *sites = (ClewSites){
        json_object_get(known), g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_module),
        g_ptr_array_new(), g_build_filename(bundle, CLEW_MODULES_FOLDER, NULL), g_ptr_array_new()};
    return sites;
}

void clew_sites_free(ClewSites *sites) {
    json_object_put(sites->known);
    g_hash_table_unref(sites->modules);
    g_ptr_array_unref(sites->numbered);
    g_ptr_array_unref(sites->gone);
    g_free(sites->kept);
    g_free(sites);
}

void clew_sites_begin_stream(ClewSites *sites) {
    g_ptr_array_set_size(sites->numbered, 0);
}

void clew_sites_read_module(ClewSites *sites, ClewBytes *body) {
    Module *module = g_new0(Module, 1);
    module->path = clew_bytes_text(body);
    module->build_id = clew_bytes_text(body);
    module->key = *module->build_id ? module->build_id : module->path;
    Module *same = g_hash_table_lookup(sites->modules, module->key);
    g_ptr_array_add(sites->numbered, same ? same : module);
    if (same)
        free_module(module);
    else
        g_hash_table_insert(sites->modules, module->key, module);
}

static ClewSymbols *symbols_of(const ClewSites *sites, Module *module) {
    if (module->opened)
        return module->symbols;
    g_autofree char *kept = g_build_filename(sites->kept, module->build_id, NULL);
    module->opened = TRUE;
    module->symbols = clew_symbols_open(module->path, module->build_id);
    if (!module->symbols && !strchr(module->build_id, G_DIR_SEPARATOR))
        module->symbols = clew_symbols_open(kept, module->build_id);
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

static char *describe_offset(const Module *module, guint64 offset) {
    g_autofree char *name = g_path_get_basename(module->path);
    return g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", name, offset);
}

/* Returns NULL for an address that lay in no module. */
static Module *read_place(const ClewSites *sites, ClewBytes *body, guint64 *offset) {
    guint32 holder = clew_bytes_index(body, sites->numbered->len + 1);
    *offset = clew_bytes_number(body);
    return holder ? sites->numbered->pdata[holder - 1] : NULL;
}

/* What a module that is gone gives is not stored, so that the trace goes on saying so. */
static ClewQuark describe_site(const ClewSites *sites, Module *module, guint64 offset) {
    g_autofree char *key = g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", module->key, offset);
    json_object *known = json_object_object_get(sites->known, key);
    if (json_object_is_type(known, json_type_string))
        return clew_intern_text(json_object_get_string(known), -1);
    ClewSymbols *symbols = symbols_of(sites, module);
    g_autofree char *site = symbols ? clew_symbols_describe_call(symbols, offset) : NULL;
    if (!site)
        site = describe_offset(module, offset);
    if (symbols)
        json_object_object_add(sites->known, key, json_object_new_string(site));
    return clew_intern_text(site, -1);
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
        symbol.name = describe_offset(module, offset);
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
    g_autofree char *key = g_strdup_printf("%s@0x%" G_GINT64_MODIFIER "x", module->key, offset);
    json_object *known = json_object_object_get(sites->known, key);
    if (!json_object_is_type(known, json_type_array))
        json_object_object_add(sites->known, key, known = resolve_routine(sites, module, offset));
    ClewQuark name = text_at(known, 0);
    return (ClewRoutineName){name ? name : unknown, text_at(known, 1), text_at(known, 2)};
}
