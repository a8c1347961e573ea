#include "modelling/script-edit.h"

#include "lang/lexer.h"

typedef struct {
    ClewStretch stretch;
    char *text;
} Change;

struct ClewScriptEdit {
    const ClewTranscript *transcript;
    ClewSource *source;
    GArray *tokens;
    GArray *changes;
};

static void add_parts(GArray *parts, GHashTable *seen, ClewPart part) {
    const ClewStatement *definition = part.pattern->definition;
    g_array_append_val(parts, part);
    if (definition && g_hash_table_add(seen, (gpointer)definition))
        add_parts(parts, seen, (ClewPart){definition, definition->pattern});
    for (guint i = 0; i < part.pattern->n_parts; i++)
        add_parts(parts, seen, (ClewPart){part.statement, part.pattern->parts[i], part.pattern});
}

GArray *clew_list_parts(const ClewStatement *match) {
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(ClewPart));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    add_parts(parts, seen, (ClewPart){match, match->pattern});
    return parts;
}

gboolean clew_script_has(const ClewTranscript *transcript, const ClewStatement *statement) {
    return g_hash_table_contains(transcript->places, statement);
}

static void clear_change(gpointer change) {
    g_free(((Change *)change)->text);
}

ClewScriptEdit *clew_script_edit_new(const ClewTranscript *transcript) {
    ClewScriptEdit *edit = g_new(ClewScriptEdit, 1);
    edit->transcript = transcript;
    edit->source = clew_source_new("script", transcript->script->str);
    edit->tokens = clew_tokenize(edit->source);
    edit->changes = g_array_new(FALSE, FALSE, sizeof(Change));
    g_array_set_clear_func(edit->changes, clear_change);
    return edit;
}

void clew_script_edit_free(ClewScriptEdit *edit) {
    g_array_unref(edit->changes);
    g_array_unref(edit->tokens);
    clew_source_unref(edit->source);
    g_free(edit);
}

ClewStretch clew_script_locate(const ClewScriptEdit *edit, const ClewStatement *statement,
                               ClewSpan span) {
    guint32 offset = GPOINTER_TO_UINT(g_hash_table_lookup(edit->transcript->places, statement));
    return (ClewStretch){offset + span.start - statement->span.start,
                         offset + span.end - statement->span.start};
}

static const ClewToken *token_from(const ClewScriptEdit *edit, guint32 offset) {
    const ClewToken *tokens = (const ClewToken *)edit->tokens->data;
    guint first = 0;
    for (guint last = edit->tokens->len - 1; first < last;) {
        guint middle = first + (last - first) / 2;
        if (tokens[middle].start < offset)
            first = middle + 1;
        else
            last = middle;
    }
    return &tokens[first];
}

ClewStretch clew_script_token_at(const ClewScriptEdit *edit, guint32 offset) {
    const ClewToken *token = token_from(edit, offset);
    return (ClewStretch){token->start, token->end};
}

static gboolean is_symbol(const ClewToken *token, const char *symbol) {
    return token->kind == CLEW_TOKEN_SYMBOL && g_str_equal(token->text, symbol);
}

ClewStretch clew_script_locate_whole(const ClewScriptEdit *edit, const ClewStatement *statement,
                                     const ClewPattern *pattern) {
    ClewStretch whole = clew_script_locate(edit, statement, pattern->span);
    const ClewToken *before = token_from(edit, whole.start) - 1;
    const ClewToken *after = token_from(edit, whole.end);
    for (; is_symbol(before, "(") && is_symbol(after, ")"); before--, after++)
        whole = (ClewStretch){before->start, after->end};
    return whole;
}

char *clew_script_dup(const ClewScriptEdit *edit, ClewStretch stretch) {
    return g_strndup(edit->source->text + stretch.start, stretch.end - stretch.start);
}

void clew_script_replace(ClewScriptEdit *edit, ClewStretch stretch, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Change change = {stretch, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(edit->changes, change);
}

void clew_script_enclose(ClewScriptEdit *edit, ClewStretch stretch, const char *before,
                         const char *after) {
    clew_script_replace(edit, (ClewStretch){stretch.start, stretch.start}, "%s", before);
    clew_script_replace(edit, (ClewStretch){stretch.end, stretch.end}, "%s", after);
}

void clew_script_insert_before(ClewScriptEdit *edit, const ClewStatement *statement,
                               const char *text) {
    const char *script = edit->source->text;
    guint32 start = clew_script_locate(edit, statement, statement->span).start;
    const ClewToken *token = token_from(edit, start);
    guint32 earliest = token == (const ClewToken *)edit->tokens->data ? 0 : token[-1].end;
    while (start > earliest && script[start - 1] == '\n') {
        const char *line = g_strrstr_len(script + earliest, start - 1 - earliest, "\n");
        if (!line || line[1] != '#')
            break;
        start = (guint32)(line + 1 - script);
    }
    clew_script_replace(edit, (ClewStretch){start, start}, "%s\n", text);
}

static guint32 find_first_mention(const ClewScriptEdit *edit, ClewQuark name) {
    guint32 first = G_MAXUINT32;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, edit->transcript->places);
    for (gpointer key, offset; g_hash_table_iter_next(&iter, &key, &offset);) {
        const ClewStatement *statement = key;
        if (statement->name.text == name || clew_ids_contain(statement->labels, name))
            first = MIN(first, GPOINTER_TO_UINT(offset));
    }
    return first;
}

void clew_script_rename(ClewScriptEdit *edit, ClewQuark old, const char *name) {
    g_autofree char *escaped = g_regex_escape_string(clew_quark_text(old), -1);
    g_autofree char *pattern = g_strconcat("(?<!\\w)", escaped, "(?!\\w)", NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    guint32 first = find_first_mention(edit, old);
    for (g_regex_match(regex, edit->source->text, 0, &found); g_match_info_matches(found);
         g_match_info_next(found, NULL)) {
        int start;
        int end;
        g_match_info_fetch_pos(found, 0, &start, &end);
        ClewStretch word = {(guint32)start, (guint32)end};
        if (word.start < first)
            continue;
        const ClewToken *next = token_from(edit, word.start);
        gboolean is_in_comment = next->start >= word.end && next[-1].end <= word.start;
        if (is_in_comment || (next->start == word.start && next->end == word.end))
            clew_script_replace(edit, word, "%s", name);
    }
}

static int compare_changes(gconstpointer a, gconstpointer b) {
    ClewStretch x = ((const Change *)a)->stretch;
    ClewStretch y = ((const Change *)b)->stretch;
    return x.start != y.start ? CLEW_COMPARE(x.start, y.start) : CLEW_COMPARE(x.end, y.end);
}

static gboolean is_in_word(char c) {
    return c == '_' || g_ascii_isalnum(c) || c & 0x80;
}

/* Words that a bracket kept apart stay apart. */
static void join(GString *script, const char *text, gsize length) {
    if (script->len > 0 && length > 0 && is_in_word(script->str[script->len - 1]) &&
        is_in_word(*text))
        g_string_append_c(script, ' ');
    g_string_append_len(script, text, (gssize)length);
}

char *clew_script_edit_finish(ClewScriptEdit *edit) {
    GString *script = g_string_new(NULL);
    const char *old = edit->source->text;
    guint32 copied = 0;
    g_array_sort(edit->changes, compare_changes);
    for (guint i = 0; i < edit->changes->len; i++) {
        const Change *change = &g_array_index(edit->changes, Change, i);
        join(script, old + copied, change->stretch.start - copied);
        join(script, change->text, strlen(change->text));
        copied = change->stretch.end;
    }
    join(script, old + copied, strlen(old + copied));
    return g_string_free(script, FALSE);
}
