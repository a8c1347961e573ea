#include "export/redaction/redactor.h"

#include <string.h>

#define HOST_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-."

/* Within a text, a path starts a word. A folder's name may go on for two more words. */
#define PATH_START "(?<![\\w.)\\]/])(?<![^/\\s]`)(?:~[\\w.-]*+|\\.\\.|-[A-Za-z])?/++"
#define NEXT_WORD " (?!-\\S)[^/\\s\"'`,;]++"
#define FOLDERS_WITHIN PATH_START "(?:[^/\\s\"`]++(?:" NEXT_WORD "){0,2}/++)++"

/* A text that is one path, or one source line, may have any character in its folders. */
#define FOLDERS_OF_WHOLE                                                                           \
    "^(?:~?/[^\\n]+/|[A-Za-z]:\\\\[^\\n]*\\\\|\\S*[/\\\\](?=[^/\\\\]+\\.\\w+:\\d+$))"

struct ClewRedactor {
    GHashTable *hosts;       /* from interned names to quarks */
    GHashTable *short_hosts; /* the same, without their domains */
    GArray *names;           /* the answers so far, by quark */
    GArray *texts;
};

ClewRedactor *clew_redactor_new(const ClewHistory *history) {
    ClewRedactor *redactor = g_new(ClewRedactor, 1);
    *redactor = (ClewRedactor){g_hash_table_new(g_str_hash, g_str_equal),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                               g_array_new(FALSE, TRUE, sizeof(ClewQuark)),
                               g_array_new(FALSE, TRUE, sizeof(ClewQuark))};
    for (guint32 pid = 0; history && pid < history->n_procs; pid++)
        clew_redact_host(redactor, history->processes[pid].host);
    return redactor;
}

void clew_redactor_free(ClewRedactor *redactor) {
    g_hash_table_unref(redactor->hosts);
    g_hash_table_unref(redactor->short_hosts);
    g_array_unref(redactor->names);
    g_array_unref(redactor->texts);
    g_free(redactor);
}

ClewQuark clew_redact_host(ClewRedactor *redactor, ClewQuark host) {
    const char *name = clew_quark_text(host);
    gpointer alias = name ? g_hash_table_lookup(redactor->hosts, name) : NULL;
    if (name && !alias) {
        g_autofree char *text = g_strdup_printf("node%u", g_hash_table_size(redactor->hosts));
        alias = GUINT_TO_POINTER(clew_intern(text));
        g_hash_table_insert(redactor->hosts, (gpointer)name, alias);
        if (!g_hostname_is_ip_address(name))
            g_hash_table_insert(redactor->short_hosts, g_strndup(name, strcspn(name, ".")), alias);
    }
    return GPOINTER_TO_UINT(alias);
}

char *clew_redact_paths(const char *text) {
    static GRegex *folders;
    if (!strpbrk(text, "/\\"))
        return g_strdup(text);
    if (g_once_init_enter(&folders))
        g_once_init_leave(&folders,
                          g_regex_new(FOLDERS_OF_WHOLE "|" FOLDERS_WITHIN, G_REGEX_RAW, 0, NULL));
    char *redacted = g_regex_replace_literal(folders, text, -1, 0, "", 0, NULL);
    /* A text that is too much for the matcher is not let through. */
    return redacted ? redacted : g_strdup("");
}

static void append_word(GString *out, const ClewRedactor *redactor, const char *start,
                        gsize length) {
    g_autofree char *word = g_strndup(start, length);
    gpointer alias = g_hash_table_lookup(redactor->hosts, word);
    if (!alias)
        alias = g_hash_table_lookup(redactor->short_hosts, word);
    g_string_append(out, alias ? clew_quark_text(GPOINTER_TO_UINT(alias)) : word);
}

char *clew_redact_text(const ClewRedactor *redactor, const char *text) {
    gpointer alias = g_hash_table_lookup(redactor->hosts, text);
    if (alias)
        return g_strdup(clew_quark_text(GPOINTER_TO_UINT(alias)));
    g_autofree char *pathless = clew_redact_paths(text);
    GString *out = g_string_new(NULL);
    for (const char *rest = pathless; *rest;) {
        gsize span = strspn(rest, HOST_CHARACTERS);
        gsize length = span;
        while (length > 0 && rest[length - 1] == '.') /* a full stop */
            length--;
        if (length > 0)
            append_word(out, redactor, rest, length);
        span += strcspn(rest + span, HOST_CHARACTERS);
        g_string_append_len(out, rest + length, (gssize)(span - length));
        rest += span;
    }
    return g_string_free(out, FALSE);
}

static ClewQuark recall(ClewRedactor *redactor, GArray *answers, ClewQuark quark) {
    if (quark >= answers->len)
        g_array_set_size(answers, quark + 1);
    ClewQuark *answer = &g_array_index(answers, ClewQuark, quark);
    if (quark && !*answer) {
        const char *text = clew_quark_text(quark);
        g_autofree char *redacted =
            answers == redactor->names ? clew_redact_paths(text) : clew_redact_text(redactor, text);
        *answer = clew_intern(*redacted || !*text ? redacted : ".");
    }
    return *answer;
}

ClewQuark clew_redact_name(ClewRedactor *redactor, ClewQuark name) {
    return recall(redactor, redactor->names, name);
}

ClewValue clew_redact_value(ClewRedactor *redactor, ClewValue value) {
    return value.kind == CLEW_STRING ? clew_string(recall(redactor, redactor->texts, value.string))
                                     : value;
}

ClewValue clew_redact_items(ClewRedactor *redactor, ClewValue value, ClewArena *arena) {
    if (!clew_value_has_items(value))
        return clew_redact_value(redactor, value);
    ClewValue *items = clew_arena_new(arena, ClewValue, value.count);
    for (guint32 i = 0; i < value.count; i++)
        items[i] = clew_redact_items(redactor, value.items[i], arena);
    value.items = items;
    return value;
}
