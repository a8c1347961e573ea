#include "formats/sites.h"

#include "base/text.h"

#include <elfutils/libdwfl.h>

typedef struct {
    char *key; /* the build id, or else the path */
    char *path;
    char *build_id;
    gboolean opened;
    Dwfl *session;
    Dwfl_Module *code; /* NULL if the file is gone or has been rebuilt */
} Module;

struct ClewSites {
    json_object *known;
    GHashTable *modules;
    GPtrArray *numbered;
};

static void free_module(gpointer data) {
    Module *module = data;
    dwfl_end(module->session);
    g_free(module->path);
    g_free(module->build_id);
    g_free(module);
}

ClewSites *clew_sites_new(json_object *known) {
    ClewSites *sites = g_new(ClewSites, 1);
    *sites = (ClewSites){json_object_get(known),
                         g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_module),
                         g_ptr_array_new()};
    return sites;
}

void clew_sites_free(ClewSites *sites) {
    json_object_put(sites->known);
    g_hash_table_unref(sites->modules);
    g_ptr_array_unref(sites->numbered);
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

static gboolean has_build_id(Dwfl_Module *code, const char *expected) {
    const unsigned char *bytes;
    int length = dwfl_module_build_id(code, &bytes, &(GElf_Addr){0});
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < length; i++)
        g_string_append_printf(text, "%02x", bytes[i]);
    return g_str_equal(text->str, expected);
}

static void open_module(Module *module) {
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_build_id_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    module->opened = TRUE;
    if (!g_file_test(module->path, G_FILE_TEST_IS_REGULAR))
        return;
    module->session = dwfl_begin(&callbacks);
    Dwfl_Module *code = dwfl_report_elf(module->session, module->path, module->path, -1, 0, TRUE);
    dwfl_report_end(module->session, NULL, NULL);
    if (code && dwfl_module_getelf(code, &(GElf_Addr){0}) && has_build_id(code, module->build_id))
        module->code = code;
}

/* The call is the instruction before the return address. */
static char *resolve(Module *module, guint64 offset) {
    if (!module->opened)
        open_module(module);
    Dwfl_Line *entry = module->code ? dwfl_module_getsrc(module->code, offset - 1) : NULL;
    int line = 0;
    const char *file = entry ? dwfl_lineinfo(entry, NULL, &line, NULL, NULL, NULL) : NULL;
    g_autofree char *name = g_path_get_basename(file ? file : module->path);
    if (file)
        return g_strdup_printf("%s:%d", name, line);
    GElf_Off within = offset;
    const char *function = module->code ? dwfl_module_addrinfo(module->code, offset, &within,
                                                               &(GElf_Sym){0}, NULL, NULL, NULL)
                                        : NULL;
    return g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", function ? function : name,
                           function ? (guint64)within : offset);
}

GQuark clew_sites_read_site(ClewSites *sites, ClewBytes *body) {
    guint32 holder = clew_bytes_index(body, sites->numbered->len + 1);
    guint64 offset = clew_bytes_number(body);
    if (holder == 0)
        return 0;
    Module *module = sites->numbered->pdata[holder - 1];
    g_autofree char *key = g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", module->key, offset);
    json_object *known = json_object_object_get(sites->known, key);
    if (json_object_is_type(known, json_type_string))
        return clew_intern_text(json_object_get_string(known), -1);
    g_autofree char *site = resolve(module, offset);
    json_object_object_add(sites->known, key, json_object_new_string(site));
    return clew_intern_text(site, -1);
}
