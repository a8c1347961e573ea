#include "base/quoting.h"

#include <string.h>

static gboolean is_plain(const char *word) {
    return *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=@_%")];
}

static gboolean is_visible(const char *word) {
    if (!g_utf8_validate(word, -1, NULL))
        return FALSE;
    for (const char *at = word; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (c != ' ' && (!g_unichar_isgraph(c) || g_unichar_isspace(c)))
            return FALSE;
    }
    return TRUE;
}

char *clew_quote_word(const char *word) {
    if (is_plain(word))
        return g_strdup(word);
    if (is_visible(word))
        return g_shell_quote(word);
    g_autofree char *escaped = g_strescape(word, NULL);
    g_autoptr(GString) inner = g_string_new(escaped);
    g_string_replace(inner, "'", "\\'", 0);
    return g_strdup_printf("$'%s'", inner->str);
}

char *clew_quote_command(char *const *command) {
    GString *line = g_string_new(NULL);
    for (char *const *word = command; *word; word++) {
        gboolean looks_assigned = word == command && is_plain(*word) && strchr(*word, '=');
        g_autofree char *quoted = looks_assigned ? g_shell_quote(*word) : clew_quote_word(*word);
        g_string_append_printf(line, "%s%s", word == command ? "" : " ", quoted);
    }
    return g_string_free(line, FALSE);
}
