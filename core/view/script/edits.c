#include "view/script/edits.h"

#include <string.h>

static gsize trimmed_length(const char *text) {
    gsize length = strlen(text);
    while (length > 0 && g_ascii_isspace(text[length - 1]))
        length--;
    return length;
}

gboolean clew_edits_differ(const char *draft, const char *script) {
    gsize length = trimmed_length(draft);
    return length != trimmed_length(script) || memcmp(draft, script, length) != 0;
}

char *clew_edits_follow(const char *draft, const char *old_script, const char *new_script) {
    g_autofree char *lines =
        g_strconcat(draft, !*draft || g_str_has_suffix(draft, "\n") ? "" : "\n", NULL);
    if (g_str_has_prefix(new_script, old_script))
        return g_strconcat(lines, new_script + strlen(old_script), NULL);
    if (!g_str_has_prefix(old_script, new_script))
        return NULL;
    const char *lost = old_script + strlen(new_script);
    if (!g_str_has_suffix(lines, lost))
        return NULL;
    gsize kept = strlen(lines) - strlen(lost);
    return kept == 0 || lines[kept - 1] == '\n' ? g_strndup(lines, kept) : NULL;
}
