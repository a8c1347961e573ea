#include "formats/storage/invocation.h"

#include "base/io/user-key.h"

#include <string.h>

gboolean clew_is_mpi_name(const char *name) {
    return g_strv_contains((const char *[]){"mpich", "openmpi", NULL}, name);
}

/* With its NUL, so that no other words give the same bytes. */
static void sign_word(GHmac *hmac, const char *word) {
    g_hmac_update(hmac, (const guchar *)word, (gssize)strlen(word) + 1);
}

/* Covers all that decides what a replay runs. */
static char *sign(const ClewInvocation *invocation, GBytes *key) {
    g_autoptr(GHmac) hmac =
        g_hmac_new(G_CHECKSUM_SHA256, g_bytes_get_data(key, NULL), g_bytes_get_size(key));
    sign_word(hmac, invocation->folder);
    sign_word(hmac, invocation->mpi ? invocation->mpi : "");
    for (char **word = invocation->command; *word; word++)
        sign_word(hmac, *word);
    return g_strdup(g_hmac_get_string(hmac));
}

static void add_text(json_object *manifest, const char *key, const char *text) {
    if (text)
        json_object_object_add(manifest, key, json_object_new_string(text));
}

void clew_invocation_write(const ClewInvocation *invocation, json_object *manifest) {
    json_object *words = json_object_new_array();
    for (char **word = invocation->command; *word; word++)
        json_object_array_add(words, json_object_new_string(*word));
    json_object_object_add(manifest, "command", words);
    add_text(manifest, "folder", invocation->folder);
    add_text(manifest, "mpi", invocation->mpi);
    json_object_object_add(manifest, "yield", json_object_new_boolean(invocation->yields));
    g_autoptr(GBytes) key = clew_user_key_ensure();
    g_autofree char *signature = key ? sign(invocation, key) : NULL;
    add_text(manifest, "signature", signature);
}

static const char *text_of(json_object *value) {
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

static GStrv read_words(json_object *array) {
    gsize n = json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
    GStrv words = n ? g_new0(char *, n + 1) : NULL;
    for (gsize i = 0; words && i < n; i++)
        if (!(words[i] = g_strdup(text_of(json_object_array_get_idx(array, i)))))
            g_clear_pointer(&words, g_strfreev);
    return words;
}

static gboolean is_signed(const ClewInvocation *invocation, const char *signature) {
    if (!signature || !invocation->command || !invocation->folder)
        return FALSE;
    g_autoptr(GBytes) key = clew_user_key_read();
    g_autofree char *expected = key ? sign(invocation, key) : NULL;
    return g_strcmp0(signature, expected) == 0;
}

ClewInvocation *clew_invocation_read(json_object *manifest) {
    const char *folder = text_of(json_object_object_get(manifest, "folder"));
    const char *mpi = text_of(json_object_object_get(manifest, "mpi"));
    ClewInvocation *invocation = g_new0(ClewInvocation, 1);
    invocation->command = read_words(json_object_object_get(manifest, "command"));
    invocation->folder = folder && g_path_is_absolute(folder) ? g_strdup(folder) : NULL;
    invocation->mpi = mpi && clew_is_mpi_name(mpi) ? g_strdup(mpi) : NULL;
    invocation->yields = json_object_get_boolean(json_object_object_get(manifest, "yield"));
    invocation->is_own =
        is_signed(invocation, text_of(json_object_object_get(manifest, "signature")));
    return invocation;
}

void clew_invocation_free(ClewInvocation *invocation) {
    g_strfreev(invocation->command);
    g_free(invocation->folder);
    g_free(invocation->mpi);
    g_free(invocation);
}
