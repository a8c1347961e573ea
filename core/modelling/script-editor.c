#include "modelling/script-editor.h"

#include "lang/lexer.h"

typedef struct {
    ClewStretch stretch;
    char *text;
} Change;

struct ClewScriptEditor {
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

ClewScriptEditor *clew_script_editor_new(const ClewTranscript *transcript) {
    ClewScriptEditor *editor = g_new(ClewScriptEditor, 1);
    editor->transcript = transcript;
    editor->source = clew_source_new("script", transcript->script->str);
    editor->tokens = clew_tokenize(editor->source);
    editor->changes = g_array_new(FALSE, FALSE, sizeof(Change));
    g_array_set_clear_func(editor->changes, clear_change);
    return editor;
}

void clew_script_editor_free(ClewScriptEditor *editor) {
    g_array_unref(editor->changes);
    g_array_unref(editor->tokens);
    clew_source_unref(editor->source);
    g_free(editor);
}

ClewStretch clew_script_locate(const ClewScriptEditor *editor, const ClewStatement *statement,
                               ClewSpan span) {
    guint32 offset = GPOINTER_TO_UINT(g_hash_table_lookup(editor->transcript->places, statement));
    return (ClewStretch){offset + span.start - statement->span.start,
                         offset + span.end - statement->span.start};
}

static const ClewToken *token_from(const ClewScriptEditor *editor, guint32 offset) {
    const ClewToken *tokens = (const ClewToken *)editor->tokens->data;
    guint first = 0;
    for (guint last = editor->tokens->len - 1; first < last;) {
        guint middle = first + (last - first) / 2;
        if (tokens[middle].start < offset)
            first = middle + 1;
        else
            last = middle;
    }
    return &tokens[first];
}

ClewStretch clew_script_token_at(const ClewScriptEditor *editor, guint32 offset) {
    const ClewToken *token = token_from(editor, offset);
    return (ClewStretch){token->start, token->end};
}

static gboolean is_symbol(const ClewToken *token, const char *symbol) {
    return token->kind == CLEW_TOKEN_SYMBOL && g_str_equal(token->text, symbol);
}

ClewStretch clew_script_locate_whole(const ClewScriptEditor *editor, const ClewStatement *statement,
                                     const ClewPattern *pattern) {
    ClewStretch whole = clew_script_locate(editor, statement, pattern->span);
    const ClewToken *before = token_from(editor, whole.start) - 1;
    const ClewToken *after = token_from(editor, whole.end);
    for (; is_symbol(before, "(") && is_symbol(after, ")"); before--, after++)
        whole = (ClewStretch){before->start, after->end};
    return whole;
}

char *clew_script_dup(const ClewScriptEditor *editor, ClewStretch stretch) {
    return g_strndup(editor->source->text + stretch.start, stretch.end - stretch.start);
}

void clew_script_replace(ClewScriptEditor *editor, ClewStretch stretch, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Change change = {stretch, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(editor->changes, change);
}

void clew_script_enclose(ClewScriptEditor *editor, ClewStretch stretch, const char *before,
                         const char *after) {
    clew_script_replace(editor, (ClewStretch){stretch.start, stretch.start}, "%s", before);
    clew_script_replace(editor, (ClewStretch){stretch.end, stretch.end}, "%s", after);
}

void clew_script_insert_before(ClewScriptEditor *editor, const ClewStatement *statement,
                               const char *text) {
    const char *script = editor->source->text;
    guint32 start = clew_script_locate(editor, statement, statement->span).start;
    const ClewToken *token = token_from(editor, start);
    guint32 earliest = token == (const ClewToken *)editor->tokens->data ? 0 : token[-1].end;
    while (start > earliest && script[start - 1] == '\n') {
        const char *line = g_strrstr_len(script + earliest, start - 1 - earliest, "\n");
        if (!line || line[1] != '#')
            break;
        start = (guint32)(line + 1 - script);
    }
    clew_script_replace(editor, (ClewStretch){start, start}, "%s\n", text);
}

static guint32 find_first_mention(const ClewScriptEditor *editor, ClewQuark name) {
    guint32 first = G_MAXUINT32;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, editor->transcript->places);
    for (gpointer key, offset; g_hash_table_iter_next(&iter, &key, &offset);) {
        const ClewStatement *statement = key;
        if (statement->name.text == name || clew_ids_contain(statement->labels, name))
            first = MIN(first, GPOINTER_TO_UINT(offset));
    }
    return first;
}

void clew_script_rename(ClewScriptEditor *editor, ClewQuark old, const char *name) {
    g_autofree char *escaped = g_regex_escape_string(clew_quark_text(old), -1);
    g_autofree char *pattern = g_strconcat("(?<!\\w)", escaped, "(?!\\w)", NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    guint32 first = find_first_mention(editor, old);
    for (g_regex_match(regex, editor->source->text, 0, &found); g_match_info_matches(found);
         g_match_info_next(found, NULL)) {
        int start;
        int end;
        g_match_info_fetch_pos(found, 0, &start, &end);
        ClewStretch word = {(guint32)start, (guint32)end};
        if (word.start < first)
            continue;
        const ClewToken *next = token_from(editor, word.start);
        gboolean is_in_comment = next->start >= word.end && next[-1].end <= word.start;
        if (is_in_comment || (next->start == word.start && next->end == word.end))
            clew_script_replace(editor, word, "%s", name);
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

char *clew_script_editor_finish(ClewScriptEditor *editor) {
    GString *script = g_string_new(NULL);
    const char *old = editor->source->text;
    guint32 copied = 0;
    g_array_sort(editor->changes, compare_changes);
    for (guint i = 0; i < editor->changes->len; i++) {
        const Change *change = &g_array_index(editor->changes, Change, i);
        join(script, old + copied, change->stretch.start - copied);
        join(script, change->text, strlen(change->text));
        copied = change->stretch.end;
    }
    join(script, old + copied, strlen(old + copied));
    return g_string_free(script, FALSE);
}
