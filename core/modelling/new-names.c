#include "modelling/new-names.h"

#include "lang/lexer.h"
#include "session/session.h"

static gboolean is_one_word(const char *name) {
    g_autoptr(ClewSource) source = clew_source_new("name", name);
    g_autoptr(GArray) tokens = clew_tokenize(source);
    const ClewToken *word = &g_array_index(tokens, ClewToken, 0);
    return word->kind == CLEW_TOKEN_WORD && *name != '`' && g_str_equal(word->text, name);
}

/* A built-in one may be in any letter case, and formulas that use it would change their meaning. */
static gboolean is_taken(const ClewState *state, const char *name) {
    g_auto(GStrv) known = clew_state_complete(state, "");
    for (char **other = known; *other; other++)
        if (g_ascii_strcasecmp(*other, name) == 0)
            return TRUE;
    return clew_event_class_parse(name, &(ClewEventClass){0});
}

gboolean clew_check_new_name(const ClewState *state, const char *name, GError **error) {
    if (!is_one_word(name))
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "A name is one word of letters, digits and _, and starts with no digit.");
    return !is_taken(state, name) ||
           clew_fail(error, CLEW_ERROR_INPUT, "“%s” already means something else.", name);
}

char *clew_find_new_name(const ClewState *state, const char *stem) {
    for (guint number = 1;; number++) {
        g_autofree char *name =
            number == 1 ? g_strdup(stem) : g_strdup_printf("%s_%u", stem, number);
        if (!is_taken(state, name))
            return g_steal_pointer(&name);
    }
}
