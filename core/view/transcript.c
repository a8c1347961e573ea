#include "view/transcript.h"

static void add_place(gpointer statement, gpointer offset, gpointer places) {
    g_hash_table_insert(places, clew_statement_ref(statement), offset);
}

ClewTranscript *clew_transcript_new(const ClewTranscript *earlier) {
    ClewTranscript *transcript = g_new0(ClewTranscript, 1);
    transcript->script = g_string_new(earlier ? earlier->script->str : NULL);
    transcript->recipe = g_string_new(earlier ? earlier->recipe->str : NULL);
    transcript->breakpoint = g_string_new(earlier ? earlier->breakpoint->str : NULL);
    transcript->failures = g_string_new(earlier ? earlier->failures->str : NULL);
    transcript->places =
        g_hash_table_new_full(NULL, NULL, (GDestroyNotify)clew_statement_unref, NULL);
    if (earlier)
        g_hash_table_foreach(earlier->places, add_place, transcript->places);
    return transcript;
}

void clew_transcript_free(ClewTranscript *transcript) {
    g_string_free(transcript->script, TRUE);
    g_string_free(transcript->recipe, TRUE);
    g_string_free(transcript->breakpoint, TRUE);
    g_string_free(transcript->failures, TRUE);
    g_hash_table_unref(transcript->places);
    g_free(transcript);
}

void clew_transcript_begin(ClewTranscript *transcript, const ClewSource *source) {
    transcript->source = source;
    transcript->copied = 0;
}

static void copy_up_to(ClewTranscript *transcript, guint32 end) {
    g_autofree char *text = g_strndup(transcript->source->text + transcript->copied,
                                      MAX(end, transcript->copied) - transcript->copied);
    if (transcript->is_passing_over) {
        g_autoptr(GRegex) line = g_regex_new("^\\h*[^#\\s].*$\\n?", G_REGEX_MULTILINE, 0, NULL);
        g_autofree char *code = text;
        text = g_regex_replace(line, code, -1, 0, "# \\0", 0, NULL);
    }
    g_string_append(transcript->script, text);
    if (transcript->is_passing_over && !g_str_has_suffix(text, "\n"))
        g_string_append_c(transcript->script, '\n');
    transcript->is_passing_over = FALSE;
}

void clew_transcript_pass_over(ClewTranscript *transcript, guint32 start) {
    copy_up_to(transcript, start);
    transcript->copied = start;
    transcript->is_passing_over = TRUE;
}

/* The statements within an include have reports of their own. */
static gboolean belongs_in_recipe(ClewStatementKind kind) {
    return kind != CLEW_STATEMENT_INCLUDE && kind != CLEW_STATEMENT_SHOW &&
           kind != CLEW_STATEMENT_HELP && kind != CLEW_STATEMENT_PRINT &&
           kind != CLEW_STATEMENT_ASSERT;
}

void clew_transcript_add(ClewTranscript *transcript, const ClewReport *report) {
    const ClewStatement *statement = report->statement;
    if (belongs_in_recipe(statement->kind))
        g_string_append_printf(transcript->recipe, "%s\n", report->source);
    if (statement->kind == CLEW_STATEMENT_ASSERT && report->failed)
        g_string_append_printf(transcript->failures, "%s\n", report->source);
    if (statement->kind == CLEW_STATEMENT_BREAK)
        g_string_append_len(g_string_truncate(transcript->breakpoint, 0), report->text->str,
                            (gssize)strcspn(report->text->str, ":"));
    if (statement->span.source != transcript->source)
        return;
    copy_up_to(transcript, statement->span.start);
    /* One with `select` in it is not logged as it was written. */
    if (statement->pattern && strlen(report->source) == statement->span.end - statement->span.start)
        add_place((gpointer)statement, GSIZE_TO_POINTER(transcript->script->len),
                  transcript->places);
    if (statement->kind != CLEW_STATEMENT_HELP)
        g_string_append(transcript->script, report->source);
    transcript->copied = statement->span.end;
}

void clew_transcript_end(ClewTranscript *transcript, guint32 stopped_at) {
    copy_up_to(transcript, stopped_at);
    if (transcript->script->len > 0 && !g_str_has_suffix(transcript->script->str, "\n"))
        g_string_append_c(transcript->script, '\n');
    transcript->source = NULL;
}
