#include "prompt/line-reader.h"

#include <errno.h>
#include <histedit.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { HISTORY_LINES = 1000 };

struct ClewLineReader {
    EditLine *editor; /* NULL unless on a terminal */
    History *history;
    char *history_path;
    FILE *screen; /* unguarded, since the editor moves the cursor */
    const char *prompt;
    ClewCompleteFunc complete;
    gpointer data;
};

static ClewLineReader *reader_of(EditLine *editor) {
    ClewLineReader *reader;
    el_get(editor, EL_CLIENTDATA, &reader);
    return reader;
}

static const char *current_prompt(EditLine *editor) {
    return reader_of(editor)->prompt;
}

static gsize shared_length(GStrv names) {
    gsize length = strlen(names[0]);
    for (char **name = names; *name; name++)
        while (strncmp(*name, names[0], length) != 0)
            length--;
    return length;
}

static unsigned char complete_word(EditLine *editor, int key G_GNUC_UNUSED) {
    const ClewLineReader *reader = reader_of(editor);
    const LineInfo *line = el_line(editor);
    const char *start = line->cursor;
    while (start > line->buffer &&
           (g_ascii_isalnum(start[-1]) || start[-1] == '_' || start[-1] & 0x80))
        start--;
    g_autofree char *prefix = g_strndup(start, (gsize)(line->cursor - start));
    g_auto(GStrv) names = reader->complete(prefix, reader->data);
    if (!names[0])
        return CC_ERROR;
    g_autofree char *addition =
        g_strndup(names[0] + strlen(prefix), shared_length(names) - strlen(prefix));
    if (*addition || !names[1]) {
        el_insertstr(editor, addition);
        return CC_REFRESH;
    }
    g_autofree char *list = g_strjoinv("  ", names);
    fprintf(stderr, "\n%s\n", list);
    return CC_REDISPLAY;
}

static void open_history(ClewLineReader *reader) {
    g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "clew", NULL);
    HistEvent event;
    g_mkdir_with_parents(folder, 0700);
    reader->history_path = g_build_filename(folder, "history", NULL);
    reader->history = history_init();
    history(reader->history, &event, H_SETSIZE, HISTORY_LINES);
    history(reader->history, &event, H_SETUNIQUE, 1);
    history(reader->history, &event, H_LOAD, reader->history_path);
}

ClewLineReader *clew_line_reader_new(ClewCompleteFunc complete, gpointer data) {
    ClewLineReader *reader = g_new0(ClewLineReader, 1);
    reader->complete = complete;
    reader->data = data;
    if (!isatty(STDIN_FILENO)) {
        setvbuf(stdin, NULL, _IONBF, 0); /* so that poll() sees all that is unread */
        return reader;
    }
    open_history(reader);
    reader->screen = fdopen(dup(isatty(STDOUT_FILENO) ? STDOUT_FILENO : STDERR_FILENO), "w");
    EditLine *editor = reader->editor = el_init("clew", stdin, reader->screen, stderr);
    el_set(editor, EL_CLIENTDATA, reader);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_PROMPT, current_prompt);
    el_set(editor, EL_HIST, history, reader->history);
    el_set(editor, EL_ADDFN, "complete-name", "Complete a name", complete_word);
    el_set(editor, EL_BIND, "^I", "complete-name", NULL);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_source(editor, NULL);
    return reader;
}

void clew_line_reader_free(ClewLineReader *reader) {
    g_clear_pointer(&reader->editor, el_end);
    g_clear_pointer(&reader->screen, fclose);
    g_clear_pointer(&reader->history, history_end);
    g_free(reader->history_path);
    g_free(reader);
}

gboolean clew_line_reader_is_terminal(const ClewLineReader *reader) {
    return reader->editor != NULL;
}

static ClewLineResult read_plain(GString *line) {
    for (int c = 0; c != '\n' && (c = getchar()) != EOF;)
        g_string_append_c(line, c ? (char)c : ' ');
    return line->len ? CLEW_LINE_READ : CLEW_LINE_END;
}

ClewLineResult clew_line_reader_read(ClewLineReader *reader, const char *prompt, GString *line) {
    g_string_truncate(line, 0);
    if (!reader->editor)
        return read_plain(line);
    reader->prompt = prompt;
    int count;
    const char *text = el_gets(reader->editor, &count);
    if (!text) {
        gboolean interrupted = count < 0 && errno == EINTR;
        fputc('\n', stderr);
        return interrupted ? CLEW_LINE_INTERRUPTED : CLEW_LINE_END;
    }
    g_string_assign(line, text);
    g_autofree char *entry = g_strchomp(g_strdup(text));
    if (*entry) {
        history(reader->history, &(HistEvent){0}, H_ENTER, entry);
        history(reader->history, &(HistEvent){0}, H_SAVE, reader->history_path);
    }
    return CLEW_LINE_READ;
}

gboolean clew_line_reader_has_more(const ClewLineReader *reader G_GNUC_UNUSED) {
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
}
