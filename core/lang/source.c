#include "lang/source.h"

#include "base/io/encoding.h"
#include "base/limits.h"

#include <gio/gio.h>
#include <string.h>

enum { EXCERPT_CHARS_BEFORE = 70, EXCERPT_CHARS = 110 };

ClewSource *clew_source_new(const char *name, const char *text) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    gsize skipped = g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    ClewSource *source = g_atomic_rc_box_new0(ClewSource);
    source->name = g_strdup(name);
    source->text = g_utf8_make_valid(text + skipped, -1);
    source->length = (guint32)strlen(source->text);
    return source;
}

ClewSource *clew_source_from_text(const char *name, const char *text, GError **error) {
    gsize length = strnlen(text, CLEW_MAX_SCRIPT_BYTES + 1);
    if (length <= CLEW_MAX_SCRIPT_BYTES)
        return clew_check_utf8(name, 1, text, length, error) ? clew_source_new(name, text) : NULL;
    clew_fail(error, CLEW_ERROR_LIMIT, "%s: a script may have at most %d MiB", name,
              CLEW_MAX_SCRIPT_BYTES >> 20);
    return NULL;
}

ClewSource *clew_source_load(const char *path, GError **error) {
    g_autofree char *text = clew_read_typed_file(path, "a script", error);
    if (!text)
        return NULL;
    ClewSource *source = clew_source_new(path, text);
    source->is_file = TRUE;
    return source;
}

ClewSource *clew_source_ref(const ClewSource *source) {
    return g_atomic_rc_box_acquire((ClewSource *)source);
}

static void clear_source(gpointer data) {
    ClewSource *source = data;
    g_free(source->name);
    g_free(source->text);
}

void clew_source_unref(ClewSource *source) {
    g_atomic_rc_box_release_full(source, clear_source);
}

void clew_span_append(GString *out, ClewSpan span) {
    const char *text = span.source->text;
    for (guint32 i = span.start; i < span.end; i++) {
        if (!g_ascii_isspace(text[i]))
            g_string_append_c(out, text[i]);
        else if (i > span.start && !g_ascii_isspace(text[i - 1]))
            g_string_append_c(out, ' ');
    }
}

static const char *line_start(ClewSpan span) {
    const char *start = span.source->text + span.start;
    while (start > span.source->text && start[-1] != '\n')
        start--;
    return start;
}

void clew_span_locate(ClewSpan span, guint *line, guint *column) {
    const char *start = line_start(span);
    *line = span.source->lines_before + 1;
    for (const char *c = span.source->text; c < start; c++)
        *line += *c == '\n';
    *column = (guint)g_utf8_pointer_to_offset(start, span.source->text + span.start) + 1;
}

static char *make_excerpt(ClewSpan span, guint column) {
    const char *start = span.source->text + span.start;
    const char *end = span.source->text + span.end;
    const char *c = g_utf8_offset_to_pointer(start, -(glong)MIN(column - 1, EXCERPT_CHARS_BEFORE));
    GString *shown = g_string_new("    ");
    g_autoptr(GString) carets = g_string_new("    ");
    for (int n = 0; *c && *c != '\n' && *c != '\r' && n < EXCERPT_CHARS; n++) {
        g_string_append_unichar(shown, g_ascii_iscntrl(*c) ? ' ' : g_utf8_get_char(c));
        if (c < end)
            g_string_append_c(carets, c < start ? ' ' : '^');
        c = g_utf8_next_char(c);
    }
    if (!strchr(carets->str, '^'))
        g_string_append_c(carets, '^');
    g_string_append_printf(shown, "\n%s", carets->str);
    return g_string_free(shown, FALSE);
}

gboolean clew_fail_at(GError **error, ClewSpan span, ClewError code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    GError *failure = g_error_new_valist(CLEW_ERROR, (int)code, format, arguments);
    va_end(arguments);
    ClewErrorPlace place = {.source = span.source,
                            .file = g_strdup(span.source->name),
                            .start = span.start,
                            .end = span.end};
    clew_span_locate(span, &place.line, &place.column);
    place.excerpt = make_excerpt(span, place.column);
    clew_error_set_place(failure, &place);
    g_propagate_error(error, failure);
    return FALSE;
}

void clew_error_point_at(GError **error, ClewSpan span) {
    if (!error || !*error || clew_error_get_place(*error) ||
        g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    g_autoptr(GError) placeless = g_steal_pointer(error);
    ClewError code =
        placeless->domain == CLEW_ERROR ? (ClewError)placeless->code : CLEW_ERROR_INPUT;
    clew_fail_at(error, span, code, "%s", placeless->message);
}
