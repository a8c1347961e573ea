#include "common/terminal.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    int descriptor;
    GString *pending; /* between writes, the start of a character that a full buffer has cut */
} Guard;

static gboolean write_all(int descriptor, const char *bytes, gsize size) {
    while (size > 0) {
        gssize n = write(descriptor, bytes, size);
        if (n < 0 && errno != EINTR)
            return FALSE;
        bytes += MAX(n, 0);
        size -= (gsize)MAX(n, 0);
    }
    return TRUE;
}

/* Returns how many bytes it took: none of a character that is not complete. */
static gsize append_character(GString *out, const char *text, gsize size) {
    gunichar c = *text ? g_utf8_get_char_validated(text, (gssize)size) : 0;
    gsize length = (gsize)(g_utf8_next_char(text) - text);
    if (c == (gunichar)-2 && size < length)
        return 0;
    if (!g_unichar_validate(c)) {
        g_string_append(out, "\uFFFD");
        return 1;
    }
    if (clew_is_control(c) && c != '\n' && c != '\t')
        g_string_append_printf(out, "\\u%04x", c);
    else
        g_string_append_len(out, text, (gssize)length);
    return length;
}

static ssize_t write_guarded(void *cookie, const char *bytes, size_t size) {
    const Guard *guard = cookie;
    GString *text = g_string_append_len(guard->pending, bytes, (gssize)size);
    g_autoptr(GString) shown = g_string_sized_new(text->len);
    gsize done = 0;
    for (gsize n = 1; n > 0 && done < text->len; done += n) {
        for (n = 0; g_ascii_isprint(text->str[done + n]);)
            n++;
        g_string_append_len(shown, text->str + done, (gssize)n);
        n = n ? n : append_character(shown, text->str + done, text->len - done);
    }
    g_string_erase(text, 0, (gssize)done);
    return write_all(guard->descriptor, shown->str, shown->len) ? (ssize_t)size : 0;
}

FILE *clew_terminal_open(int descriptor) {
    static GSList *guards; /* they last as long as the process */
    Guard *guard = g_new(Guard, 1);
    guards = g_slist_prepend(guards, guard);
    *guard = (Guard){descriptor, g_string_new(NULL)};
    FILE *file = fopencookie(guard, "w", (cookie_io_functions_t){.write = write_guarded});
    /* GLib drops its warnings if fileno() fails, and glibc has no call that sets it. */
    file->_fileno = descriptor;
    setvbuf(file, NULL, isatty(descriptor) ? _IOLBF : _IOFBF, BUFSIZ);
    return file;
}

void clew_terminal_guard(void) {
    stdout = clew_terminal_open(STDOUT_FILENO);
    stderr = clew_terminal_open(STDERR_FILENO);
    setvbuf(stderr, NULL, _IONBF, 0);
}

void clew_terminal_control(FILE *out, const char *sequence) {
    fflush(out);
    write_all(fileno(out), sequence, strlen(sequence));
}

void clew_terminal_print_coloured(FILE *out, const char *colour, const char *text, size_t length) {
    if (colour) {
        clew_terminal_control(out, colour);
        fwrite(text, 1, length, out);
        clew_terminal_control(out, "\033[0m");
    }
    fputs(colour ? text + length : text, out);
}
