#include "marking.h"

#include "base/error.h"
#include "base/io/files.h"
#include "commands.h"

#include <elf.h>
#include <glib/gstdio.h>
#include <string.h>

/* The linker joins these sections. Each holds a source's name and a selection, as two strings. */
#define SELECTION_SECTION ".clew.selection"

typedef struct {
    GHashTable *by_text; /* owns them */
    GHashTable *by_source;
    const ClewSelectionFile *otherwise; /* or NULL */
} Selections;

static gboolean is_elf(const char *path) {
    return clew_file_has_magic(path, 0, ELFMAG, SELFMAG);
}

static gboolean add_section(const ClewWrapper *wrapper, const char *product, const char *section,
                            const GString *contents, GError **error) {
    g_autofree char *file = g_strconcat(product, section, NULL);
    g_autofree char *addition = g_strconcat(section, "=", file, NULL);
    gboolean shows = wrapper->arguments.shows;
    if (!shows && !g_file_set_contents_full(file, contents->str, (gssize)contents->len,
                                            G_FILE_SET_CONTENTS_CONSISTENT, 0666, error))
        return FALSE;
    char *command[] = {
        "objcopy", "--remove-section=.clew.*", "--add-section", addition, "--", (char *)product,
        NULL};
    int status = clew_run_stage(wrapper, command, NULL);
    if (!shows && !wrapper->options.keeps_files)
        g_unlink(file);
    return status == 0 || clew_fail(error, CLEW_ERROR_INPUT, "objcopy cannot mark %s", product);
}

static gboolean mark_object(const ClewWrapper *wrapper, const char *source, GError **error) {
    g_autofree char *object = clew_compiler_arguments_product(&wrapper->arguments, source);
    g_autoptr(GString) contents = g_string_append_c(g_string_new(source), '\0');
    g_string_append_c(g_string_append(contents, wrapper->selection->text), '\0');
    return (!wrapper->arguments.shows && !is_elf(object)) ||
           add_section(wrapper, object, SELECTION_SECTION, contents, error);
}

/* A source is known by its path as given, or by its name where the build has mapped the paths. */
static void read_selections(Selections *selections, GBytes *section) {
    gsize size = section ? g_bytes_get_size(section) : 0;
    const char *start = size ? g_bytes_get_data(section, NULL) : "";
    const char *end = start + size;
    if (size == 0 || end[-1] != '\0')
        return;
    for (const char *source = start, *text; (text = source + strlen(source) + 1) < end;) {
        if (!g_hash_table_contains(selections->by_text, text)) {
            ClewSelectionFile *parsed = clew_selection_parse(source, text, NULL);
            if (parsed)
                g_hash_table_insert(selections->by_text, parsed->text, parsed);
        }
        gpointer selection = g_hash_table_lookup(selections->by_text, text);
        g_hash_table_insert(selections->by_source, g_strdup(source), selection);
        g_hash_table_insert(selections->by_source, g_path_get_basename(source), selection);
        source = text + strlen(text) + 1;
        if (source == end)
            return;
    }
}

static gboolean is_from_system(const ClewSymbol *symbol) {
    g_auto(GStrv) parts = g_strsplit(CLEW_SYSTEM_HEADERS, ",", -1);
    for (char **part = parts; symbol->file && *part; part++)
        if (strstr(symbol->file, *part))
            return TRUE;
    return FALSE;
}

static gboolean takes(const Selections *selections, const ClewSymbol *symbol) {
    const ClewSelectionFile *selection = NULL;
    if (symbol->unit) {
        g_autofree char *name = g_path_get_basename(symbol->unit);
        selection = g_hash_table_lookup(selections->by_source, symbol->unit);
        selection = selection ? selection : g_hash_table_lookup(selections->by_source, name);
    }
    selection = selection ? selection : selections->otherwise;
    /* Clang's parts of parallel regions have hooks, but no names. */
    return !is_from_system(symbol) && symbol->name && *symbol->name && *symbol->name != '.' &&
           (!selection || clew_selection_takes_routine(selection, symbol));
}

/* Appends their addresses to `contents`, and a line for each routine to `listing`. */
static void find_excluded(const ClewWrapper *wrapper, const char *product, GString *contents,
                          GString *listing) {
    g_autoptr(ClewSymbols) symbols = clew_symbols_open(product, NULL);
    g_autoptr(GBytes) section =
        symbols ? clew_symbols_read_section(symbols, SELECTION_SECTION) : NULL;
    if (!symbols || !(section || wrapper->selection || wrapper->config->is_clang ||
                      wrapper->options.keeps_files))
        return;
    g_autoptr(GHashTable) by_text =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)clew_selection_free);
    g_autoptr(GHashTable) by_source = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Selections selections = {by_text, by_source, wrapper->selection};
    read_selections(&selections, section);
    g_autoptr(GArray) addresses = clew_symbols_list(symbols);
    for (guint i = 0; i < addresses->len; i++) {
        guint64 address = g_array_index(addresses, guint64, i);
        g_auto(ClewSymbol) symbol = {0};
        clew_symbols_find(symbols, address, &symbol);
        gboolean is_taken = takes(&selections, &symbol);
        if (!is_taken)
            g_string_append_len(contents, (const char *)&address, sizeof address);
        if (symbol.file)
            g_string_append_printf(listing, "%s\t%s\t%s:%d\n", is_taken ? "included" : "excluded",
                                   symbol.signature, symbol.file, symbol.line);
    }
    if (listing->len == 0 && (section || wrapper->selection))
        clew_wrapper_say("warning: %s has no debugging information, which the selection needs; "
                         "leave out -s and -g0",
                         product);
}

static gboolean mark_program(const ClewWrapper *wrapper, GError **error) {
    g_autofree char *product = clew_compiler_arguments_product(&wrapper->arguments, NULL);
    gboolean shows = wrapper->arguments.shows;
    if (!shows && !is_elf(product))
        return TRUE;
    ClewSettings settings = wrapper->config->settings;
    g_autoptr(GString) contents = g_string_new(NULL);
    g_autoptr(GString) listing = g_string_new(NULL);
    if (!shows)
        find_excluded(wrapper, product, contents, listing);
    settings.n_excluded = contents->len / sizeof(guint64);
    g_string_prepend_len(contents, (const char *)&settings, sizeof settings);
    g_autofree char *listing_path = g_strconcat(product, ".clew.routines", NULL);
    if (!shows && wrapper->options.keeps_files &&
        !g_file_set_contents(listing_path, listing->str, -1, error))
        return FALSE;
    return add_section(wrapper, product, CLEW_SETTINGS_SECTION, contents, error);
}

gboolean clew_mark_products(const ClewWrapper *wrapper, GError **error) {
    const ClewCompilerArguments *arguments = &wrapper->arguments;
    if (arguments->goal == CLEW_GOAL_LINK)
        return mark_program(wrapper, error);
    if (arguments->goal != CLEW_GOAL_OBJECTS || !wrapper->selection)
        return TRUE;
    for (guint i = 0; i < arguments->sources->len; i++)
        if (!mark_object(wrapper, arguments->sources->pdata[i], error))
            return FALSE;
    return TRUE;
}
