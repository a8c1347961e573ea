#include "report/page.h"

#include "base/text.h"
#include "export/redaction/data.h"
#include "history/details/contents.h"

#include <string.h>

/* Characters, each of which takes at most six bytes. */
enum { LONGEST_TEXT = 12000, LONGEST_CELL = 200 };

void clew_page_begin_section(ClewPage *page, const char *title, gsize text_bytes,
                             gsize picture_bytes) {
    g_autofree char *id = g_ascii_strdown(title, -1);
    g_string_append_printf(page->contents, "<a href=\"#%s\">%s</a> ", id, title);
    g_string_append_printf(page->html, "<h2 id=\"%s\">%s</h2>\n", id, title);
    page->limit = page->html->len + text_bytes;
    page->picture_bytes = picture_bytes;
}

gboolean clew_page_has_room(const ClewPage *page) {
    return page->html->len < page->limit;
}

/* What a Python exception says is the program's data, as in a pack. */
static char *without_exceptions(const char *text) {
    static GRegex *said;
    if (g_once_init_enter(&said))
        g_once_init_leave(&said, g_regex_new("(raised \\S+) \"(?:.*\"|.*)", 0, 0, NULL));
    char *left = g_regex_replace(said, text, -1, 0, "\\1", 0, NULL);
    return left ? left : g_strdup("");
}

static void append_escaped(GString *out, const char *text) {
    g_autoptr(GString) printable = g_string_new(NULL);
    for (const char *c = text; *c; c = g_utf8_next_char(c)) {
        gunichar character = g_utf8_get_char(c);
        gboolean is_kept = *c == '\n' || *c == '\t' || !clew_is_control(character);
        if (*c != '\r')
            g_string_append_unichar(printable, is_kept ? character : 0xfffd);
    }
    g_autofree char *escaped = g_markup_escape_text(printable->str, -1);
    g_string_append(out, escaped);
}

/* It is cut last, since half a host's name would pass the redactor. */
static void add(ClewPage *page, const char *tag, const char *text, guint longest) {
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    g_autofree char *public =
        page->wish->privacy & CLEW_WITH_DATA ? g_strdup(valid) : without_exceptions(valid);
    g_autofree char *redacted = page->redactor ? clew_redact_text(page->redactor, public) : NULL;
    g_autoptr(GString) shown = g_string_new(redacted ? redacted : public);
    clew_shorten(shown, 0, longest);
    if (tag)
        g_string_append_printf(page->html, "<%s>", tag);
    append_escaped(page->html, tag ? g_strchomp(shown->str) : shown->str);
    if (tag)
        g_string_append_printf(page->html, "</%.*s>", (int)strcspn(tag, " "), tag);
}

void clew_page_add(ClewPage *page, const char *tag, const char *text) {
    add(page, tag, text, LONGEST_TEXT);
}

void clew_page_add_briefly(ClewPage *page, const char *tag, const char *text) {
    add(page, tag, text, LONGEST_CELL);
}

void clew_page_add_sentences(ClewPage *page, const char *text) {
    gsize start = page->html->len;
    add(page, "p", text, LONGEST_TEXT);
    for (char *stop = page->html->str + start; (stop = strstr(stop, ". "));)
        *++stop = '\n';
}

void clew_page_add_remainder(ClewPage *page, guint64 count, const char *noun) {
    if (count > 0)
        g_string_append_printf(page->html,
                               "<p class=\"dim\">And %" G_GUINT64_FORMAT " more %s%s.</p>\n", count,
                               noun, clew_plural(count));
}

gboolean clew_page_withholds(const ClewPage *page, ClewQuark attribute) {
    if (page->wish->privacy & CLEW_WITH_DATA)
        return FALSE;
    for (guint field = 0; field < CLEW_N_FIELDS; field++)
        if (clew_field_is_user_data(field) && attribute == clew_intern(clew_field_name(field)))
            return TRUE;
    return clew_is_computed_from_data(page->wish->state->sheet, attribute);
}
