#include "common/shell.h"

#include <string.h>
#include <sys/wait.h>

int clew_shell_status(int wait_status) {
    return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status)
                                  : CLEW_SIGNAL_STATUS + WTERMSIG(wait_status);
}

void clew_append_shell_word(GString *out, const char *word) {
    static const char plain[] = "+,-./:=@_%";
    gboolean is_plain = *word != '\0';
    gboolean is_visible = g_utf8_validate(word, -1, NULL);
    for (const char *at = word; is_visible && *at; at = g_utf8_next_char(at)) {
        is_plain = is_plain && (g_ascii_isalnum(*at) || strchr(plain, *at));
        is_visible = *at == ' ' || (g_unichar_isgraph(g_utf8_get_char(at)) &&
                                    !g_unichar_isspace(g_utf8_get_char(at)));
    }
    g_autofree char *quoted = is_visible ? g_shell_quote(word) : g_strescape(word, NULL);
    if (is_visible) {
        g_string_append(out, is_plain ? word : quoted);
        return;
    }
    g_autoptr(GString) escaped = g_string_new(quoted);
    g_string_replace(escaped, "'", "\\'", 0);
    g_string_append_printf(out, "$'%s'", escaped->str);
}

char *clew_shell_line(char **command) {
    GString *line = g_string_new(NULL);
    for (char **word = command; *word; word++)
        clew_append_shell_word(g_string_append(line, word == command ? "" : " "), *word);
    return g_string_free(line, FALSE);
}
