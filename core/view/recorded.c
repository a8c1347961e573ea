#include "view/recorded.h"

#include "formats/formats.h"
#include "view/members.h"

ClewRecorded *clew_recorded_read(const char *trace) {
    g_autoptr(GBytes) bytes = clew_trace_read_attachment(trace, "manifest.json");
    json_object *manifest = bytes ? json_tokener_parse(g_bytes_get_data(bytes, NULL)) : NULL;
    json_object *words = json_object_object_get(manifest, "command");
    gsize n_words = clew_array_length(words);
    g_autoptr(ClewRecorded) recorded = g_new(ClewRecorded, 1);
    *recorded =
        (ClewRecorded){g_new0(char *, n_words + 1), g_strdup(clew_member_text(manifest, "folder"))};
    gboolean is_whole = n_words > 0 && recorded->folder && g_path_is_absolute(recorded->folder);
    for (gsize i = 0; is_whole && i < n_words; i++) {
        recorded->command[i] =
            g_strdup(json_object_get_string(json_object_array_get_idx(words, i)));
        is_whole = recorded->command[i] != NULL;
    }
    json_object_put(manifest);
    return is_whole ? g_steal_pointer(&recorded) : NULL;
}

void clew_recorded_free(ClewRecorded *recorded) {
    g_strfreev(recorded->command);
    g_free(recorded->folder);
    g_free(recorded);
}

char *clew_quote_words(const char *const *words) {
    GString *text = g_string_new(NULL);
    for (; *words; words++) {
        gboolean is_plain =
            **words &&
            !(*words)[strspn(*words, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=@_%")];
        g_autofree char *escaped = g_strescape(*words, NULL);
        const char *quote = is_plain ? "" : "\"";
        g_string_append_printf(text, "%s%s%s%s", text->len ? " " : "", quote, escaped, quote);
    }
    return g_string_free(text, FALSE);
}
