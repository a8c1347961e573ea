#include "export/redaction/addresses.h"

ClewAddressFinder clew_address_finder_new(void) {
    return (ClewAddressFinder){g_byte_array_new(), g_hash_table_new(NULL, NULL)};
}

void clew_address_finder_clear(ClewAddressFinder *finder) {
    g_byte_array_unref(finder->roles);
    g_hash_table_unref(finder->dynamic);
}

/* Returns the last of them. */
static guint64 read_numbers(ClewBytes *body, int n) {
    guint64 number = 0;
    while (n-- > 0)
        number = clew_bytes_number(body);
    return number;
}

static gboolean is_dynamic(const ClewAddressFinder *finder, guint64 window) {
    return g_hash_table_contains(finder->dynamic, GSIZE_TO_POINTER(window));
}

static gboolean skip_in_annotation(const ClewAddressFinder *finder, ClewBytes *body) {
    guint64 kind = clew_bytes_number(body);
    guint64 window = read_numbers(body, 2) - 1;
    read_numbers(body, 2);
    if (kind == CLEW_ANNOTATION_WINDOW) {
        read_numbers(body, 2);
        if (clew_bytes_signed(body) & CLEW_WINDOW_DYNAMIC)
            g_hash_table_add(finder->dynamic, GSIZE_TO_POINTER(window));
    }
    return kind == CLEW_ANNOTATION_ATTACHED;
}

static gboolean skip_in_entry(const ClewAddressFinder *finder, ClewBytes *body) {
    guint64 site = read_numbers(body, 2);
    if (site >= finder->roles->len || finder->roles->data[site] != CLEW_CALL_REMOTE_ACCESS ||
        !is_dynamic(finder, clew_bytes_number(body)))
        return FALSE;
    clew_bytes_number(body); /* the target */
    return TRUE;
}

const guint8 *clew_find_address(const ClewAddressFinder *finder, ClewRecord type, ClewBytes body) {
    gboolean has_one = FALSE;
    if (type == CLEW_RECORD_SITE)
        g_byte_array_append(finder->roles, &(guint8){(guint8)read_numbers(&body, 3)}, 1);
    else if (type == CLEW_RECORD_ANNOTATION)
        has_one = skip_in_annotation(finder, &body);
    else if (type == CLEW_RECORD_ENTER)
        has_one = skip_in_entry(finder, &body);
    else if (type == CLEW_RECORD_LOCAL_ACCESS)
        has_one = is_dynamic(finder, read_numbers(&body, 2));
    return has_one && !body.damaged && body.next < body.end ? body.next : NULL;
}

static gpointer choose_distance(gpointer distance) {
    *(guint64 *)distance = ((guint64)g_random_int() << 32 | g_random_int()) >> 8;
    return distance;
}

gint64 clew_disguise_address(gint64 address) {
    static GOnce once = G_ONCE_INIT;
    static guint64 distance;
    return (gint64)((guint64)address + *(guint64 *)g_once(&once, choose_distance, &distance));
}
