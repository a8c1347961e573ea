#include "document/journal.h"

#include "base/text.h"

enum { LONGEST_REPORT = 20000, LONGEST_LINE = 90 };

struct ClewJournal {
    ClewLogLevel level;
    const char *heading;
    GHashTable *seen; /* statements, or NULL */
    GPtrArray *texts;
    GArray *tones;
    char *last; /* the last statement, unless it is among the texts */
};

ClewJournal *clew_journal_new(ClewLogLevel level, const char *heading) {
    ClewJournal *journal = g_new(ClewJournal, 1);
    *journal =
        (ClewJournal){level, heading, NULL, g_ptr_array_new_with_free_func(g_free), clew_ids_new()};
    return journal;
}

void clew_journal_free(ClewJournal *journal) {
    g_clear_pointer(&journal->seen, g_hash_table_unref);
    g_ptr_array_unref(journal->texts);
    g_array_unref(journal->tones);
    g_free(journal->last);
    g_free(journal);
}

void clew_journal_skip(ClewJournal *journal, const ClewState *state) {
    journal->seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < state->script->len; i++)
        g_hash_table_add(journal->seen, g_strdup(state->script->pdata[i]));
}

static char *shortened(const char *text, gsize length, guint max_chars) {
    GString *shown = g_string_new_len(text, (gssize)length);
    clew_shorten(shown, 0, max_chars);
    return g_string_free(shown, FALSE);
}

static void add_text(ClewJournal *journal, const char *text, gsize length, ClewTone tone) {
    g_ptr_array_add(journal->texts, shortened(text, length, LONGEST_REPORT));
    clew_ids_add(journal->tones, tone);
}

/* Whether no view shows what the statement has to say. */
static gboolean is_question(const ClewStatement *statement) {
    switch (statement->kind) {
    case CLEW_STATEMENT_PRINT:
    case CLEW_STATEMENT_ASSERT:
    case CLEW_STATEMENT_PARTITION:
    case CLEW_STATEMENT_VIEW:
    case CLEW_STATEMENT_DESTINATIONS:
    case CLEW_STATEMENT_SOURCES:
    case CLEW_STATEMENT_OWNERS:
    case CLEW_STATEMENT_EVENTTYPES:
    case CLEW_STATEMENT_HELP:
        return TRUE;
    default:
        return statement->kind == CLEW_STATEMENT_SHOW && statement->file.text;
    }
}

static gboolean is_worth_telling(const ClewJournal *journal, const ClewReport *report) {
    if (journal->level != CLEW_LOG_ANSWERS)
        return journal->level == CLEW_LOG_ALL;
    return report->failed ||
           (is_question(report->statement) &&
            !(journal->seen && g_hash_table_contains(journal->seen, report->source)));
}

void clew_journal_add(ClewJournal *journal, const ClewReport *report) {
    const char *text = report->text->str;
    g_clear_pointer(&journal->last, g_free);
    if (!is_worth_telling(journal, report)) {
        journal->last = shortened(report->source, strcspn(report->source, "\n"), LONGEST_LINE);
        return;
    }
    add_text(journal, report->source, strlen(report->source), CLEW_TONE_STATEMENT);
    /* The canvas has the picture that the rest of a plot's report draws in characters. */
    gboolean is_picture = report->statement->kind == CLEW_STATEMENT_SHOW;
    const char *last_line = g_strrstr_len(text, MAX((gssize)report->text->len - 1, 0), "\n");
    if (is_picture && report->statement->file.text && last_line)
        text = last_line + 1;
    if (*text)
        add_text(journal, text, is_picture ? strcspn(text, "\n") : strlen(text),
                 report->failed ? CLEW_TONE_FAILURE : CLEW_TONE_RESULT);
}

void clew_journal_publish(const ClewJournal *journal, ClewDocument *document) {
    guint n_texts = journal->texts->len;
    if (journal->heading && (journal->last || n_texts > 0))
        clew_document_report(document, journal->heading, CLEW_TONE_RESULT);
    for (guint i = 0; i < n_texts; i++)
        clew_document_report(document, journal->texts->pdata[i], clew_ids_get(journal->tones, i));
    if (journal->heading || journal->level == CLEW_LOG_ALL)
        return;
    if (journal->last) {
        clew_document_report(document, journal->last, CLEW_TONE_STATEMENT);
    } else if (n_texts > 0 && clew_ids_get(journal->tones, n_texts - 1) == CLEW_TONE_RESULT) {
        /* The console may be folded, and a click that asks something needs its answer. */
        const char *answer = journal->texts->pdata[n_texts - 1];
        g_autofree char *line = shortened(answer, strcspn(answer, "\n"), LONGEST_LINE);
        clew_document_tell(document, g_strstrip(line));
    }
}
