#include "prompt/prompt.h"

#include "base/io/encoding.h"
#include "common/interruption.h"
#include "common/progress-line.h"
#include "prompt/line-reader.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    ClewSession *session;
    ClewRunOptions options;
    GString *unfinished;
    guint lines_before;
} Prompt;

static void discard(Prompt *prompt, gsize length) {
    for (gsize i = 0; i < length; i++)
        prompt->lines_before += prompt->unfinished->str[i] == '\n';
    g_string_erase(prompt->unfinished, 0, (gssize)length);
}

static gboolean refuses_encoding(Prompt *prompt) {
    const GString *text = prompt->unfinished;
    g_autoptr(GError) error = NULL;
    if (clew_check_utf8("prompt", prompt->lines_before + 1, text->str, text->len, &error))
        return FALSE;
    discard(prompt, text->len);
    prompt->options.on_error(error, prompt->options.data);
    return TRUE;
}

/* Keeps the text of a statement that is not complete yet, unless no more can come. */
static void run_text(Prompt *prompt, gboolean at_end) {
    if (refuses_encoding(prompt))
        return;
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(ClewSource) source = clew_source_new("prompt", prompt->unfinished->str);
    g_autoptr(GError) error = NULL;
    ClewProgress progress = clew_interruptible_progress(cancellable);
    ClewRunOptions options = prompt->options;
    guint32 stopped_at = 0;
    options.progress = &progress;
    source->lines_before = prompt->lines_before;
    clew_session_run(prompt->session, source, &options, &stopped_at, &error);
    clew_progress_line_clear();
    g_string_assign(prompt->unfinished, source->text);
    gboolean needs_more = !at_end && g_error_matches(error, CLEW_ERROR, CLEW_ERROR_INCOMPLETE);
    discard(prompt, needs_more ? stopped_at : source->length);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        fputs("\nInterrupted; that statement changed nothing.\n", stderr);
    else if (error && !needs_more)
        options.on_error(error, options.data);
}

static GStrv complete(const char *prefix, gpointer session) {
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    return clew_state_complete(state, prefix);
}

static gboolean asks_to_leave(const char *line) {
    g_autofree char *word = g_strstrip(g_strdelimit(g_strdup(line), ";", ' '));
    return g_str_equal(word, "quit") || g_str_equal(word, "exit");
}

void clew_prompt_run(ClewSession *session, ClewRunOptions options) {
    g_autoptr(ClewLineReader) reader = clew_line_reader_new(complete, session);
    g_autoptr(GString) unfinished = g_string_new(NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    Prompt prompt = {session, options, unfinished, 0};
    if (clew_line_reader_is_terminal(reader)) {
        clew_catch_interrupts();
        fputs("Type 'help' for the statements. Tab completes names, and Ctrl-D leaves.\n", stderr);
    }
    for (;;) {
        ClewLineResult result = clew_line_reader_read(reader, unfinished->len ? "> " : "? ", line);
        if (result == CLEW_LINE_END || asks_to_leave(line->str))
            break;
        g_string_append(unfinished, line->str);
        if (result == CLEW_LINE_INTERRUPTED)
            discard(&prompt, unfinished->len);
        /* A pasted line may yet be continued by one that starts with onall or wrt. */
        else if (!clew_line_reader_has_more(reader))
            run_text(&prompt, FALSE);
    }
    run_text(&prompt, TRUE);
}
