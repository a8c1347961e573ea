#include "base/quark.h"

enum { PAGE_BITS = 16, PAGE_LENGTH = 1 << PAGE_BITS, CHUNK_BYTES = 1 << 14 };

/* Pages never move, so reading a text takes no lock. */
static const char **pages[(G_MAXUINT32 >> PAGE_BITS) + 1];
static GHashTable *quarks_by_text;
static GStringChunk *texts;
G_LOCK_DEFINE_STATIC(quarks);

static ClewQuark look_up(const char *text) {
    return quarks_by_text ? GPOINTER_TO_UINT(g_hash_table_lookup(quarks_by_text, text)) : 0;
}

static ClewQuark add(const char *text) {
    if (!quarks_by_text) {
        quarks_by_text = g_hash_table_new(g_str_hash, g_str_equal);
        texts = g_string_chunk_new(CHUNK_BYTES);
    }
    ClewQuark quark = g_hash_table_size(quarks_by_text) + 1;
    char *copy = g_string_chunk_insert(texts, text);
    if (!pages[quark >> PAGE_BITS])
        pages[quark >> PAGE_BITS] = g_new0(const char *, PAGE_LENGTH);
    pages[quark >> PAGE_BITS][quark % PAGE_LENGTH] = copy;
    g_hash_table_insert(quarks_by_text, copy, GUINT_TO_POINTER(quark));
    return quark;
}

ClewQuark clew_intern(const char *text) {
    if (!text)
        return 0;
    G_LOCK(quarks);
    ClewQuark quark = look_up(text);
    if (!quark)
        quark = add(text);
    G_UNLOCK(quarks);
    return quark;
}

ClewQuark clew_quark_find(const char *text) {
    if (!text)
        return 0;
    G_LOCK(quarks);
    ClewQuark quark = look_up(text);
    G_UNLOCK(quarks);
    return quark;
}

const char *clew_quark_text(ClewQuark quark) {
    const char **page = pages[quark >> PAGE_BITS];
    return page ? page[quark % PAGE_LENGTH] : NULL;
}
