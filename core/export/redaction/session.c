#include "export/redaction/session.h"

#include "export/redaction/json.h"
#include "formats/json-walk.h"
#include "lang/lexer.h"

#include <string.h>

static void append_comments(GString *out, const ClewRedactor *redactor, const char *start,
                            gsize length) {
    g_autofree char *text = g_strndup(start, length);
    g_autofree char *redacted = clew_redact_text(redactor, text);
    g_string_append(out, redacted);
}

static gboolean is_word(const ClewToken *token, const char *word) {
    return token->kind == CLEW_TOKEN_WORD && g_ascii_strcasecmp(token->text, word) == 0;
}

/* Returns FALSE if the string has nothing to hide. */
static gboolean append_string(GString *out, const ClewRedactor *redactor, const char *text,
                              gboolean names_file) {
    const char *slash = strrchr(text, '/');
    g_autofree char *redacted = clew_redact_text(redactor, names_file && slash ? slash + 1 : text);
    if (g_str_equal(redacted, text))
        return FALSE;
    g_string_append_c(out, '"');
    for (const char *c = redacted; *c; c++)
        g_string_append_printf(out, "%s%c", strchr("\"\\", *c) ? "\\" : "", *c);
    g_string_append_c(out, '"');
    return TRUE;
}

/* By its tokens, since `a /b /c` divides. */
static char *redact_statements(const ClewRedactor *redactor, const char *text) {
    g_autoptr(ClewSource) source = clew_source_new("", text);
    g_autoptr(GArray) tokens = clew_tokenize(source);
    GString *out = g_string_new(NULL);
    guint32 done = 0;
    for (guint i = 0; i < tokens->len; i++) {
        const ClewToken *token = &g_array_index(tokens, ClewToken, i);
        if (token->kind > CLEW_TOKEN_SYMBOL || token->kind == CLEW_TOKEN_END)
            continue; /* what cannot be read goes with the comments */
        append_comments(out, redactor, source->text + done, token->start - done);
        gboolean names_file = i > 0 && (is_word(token - 1, "include") || is_word(token - 1, "to"));
        if (token->value.kind != CLEW_STRING ||
            !append_string(out, redactor, clew_quark_text(token->value.string), names_file))
            g_string_append_len(out, source->text + token->start, token->end - token->start);
        done = token->end;
    }
    append_comments(out, redactor, source->text + done, source->length - done);
    return g_string_free(out, FALSE);
}

static char *text_of(GBytes *bytes) {
    gsize size = g_bytes_get_size(bytes);
    return g_utf8_make_valid(size ? g_bytes_get_data(bytes, NULL) : "", (gssize)size);
}

GBytes *clew_redact_script(const ClewRedactor *redactor, GBytes *script) {
    if (!script)
        return NULL;
    g_autofree char *text = text_of(script);
    char *redacted = redact_statements(redactor, text);
    return g_bytes_new_take(redacted, strlen(redacted));
}

GBytes *clew_redact_view(const ClewRedactor *redactor, GBytes *view) {
    g_autofree char *text = view ? text_of(view) : NULL;
    g_autoptr(json_object) members = text ? json_tokener_parse(text) : NULL;
    if (!json_object_is_type(members, json_type_object))
        return NULL;
    json_object_object_del(members, "script_sha256"); /* a guess could be checked against it */
    json_object_object_foreach(members, key, value) {
        gboolean is_script = g_str_equal(key, "prompt") || g_str_equal(key, "draft");
        if (is_script && json_object_is_type(value, json_type_string)) {
            g_autofree char *typed = g_utf8_make_valid(json_object_get_string(value), -1);
            g_autofree char *redacted = redact_statements(redactor, typed);
            json_object_set_string(value, redacted);
        } else {
            clew_redact_json_strings(redactor, value);
        }
    }
    const char *redacted = json_object_to_json_string_ext(members, JSON_C_TO_STRING_PLAIN);
    return g_bytes_new(redacted, strlen(redacted));
}
