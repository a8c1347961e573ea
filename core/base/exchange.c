#include "base/exchange.h"

#include "base/containers/hash.h"
#include "base/error.h"

#include <string.h>

/* The last byte of a parcel. What precedes a failure is its message. */
enum { GOES_ON, HAS_FAILED };

GPtrArray *clew_parcels_new(const ClewExchange *exchange) {
    GPtrArray *parcels = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    for (guint i = 0; i < exchange->count; i++)
        g_ptr_array_add(parcels, g_byte_array_new());
    return parcels;
}

static gboolean swap(ClewExchange *exchange, GPtrArray *parcels, guint8 status, GError **error) {
    GByteArray **all = (GByteArray **)parcels->pdata;
    for (guint i = 0; i < parcels->len; i++) {
        g_byte_array_append(all[i], &status, 1);
        exchange->n_bytes_sent += i == exchange->index ? 0 : all[i]->len;
    }
    exchange->swap(exchange, all);
    for (guint i = 0; i < parcels->len; i++) {
        status = all[i]->data[all[i]->len - 1];
        g_byte_array_set_size(all[i], all[i]->len - 1);
        exchange->is_over |= status == HAS_FAILED;
        if (status == HAS_FAILED)
            return clew_fail(error, CLEW_ERROR_INPUT, "%.*s", (int)all[i]->len, all[i]->data);
    }
    return TRUE;
}

gboolean clew_exchange_parcels(ClewExchange *exchange, GPtrArray *parcels, GError **error) {
    return swap(exchange, parcels, GOES_ON, error);
}

void clew_exchange_give_up(ClewExchange *exchange, GError **error) {
    if (exchange->is_over)
        return;
    g_autoptr(GPtrArray) parcels = clew_parcels_new(exchange);
    for (guint i = 0; i < exchange->count; i++)
        clew_parcels_add(parcels, i, (*error)->message, strlen((*error)->message));
    g_clear_error(error);
    swap(exchange, parcels, HAS_FAILED, error);
}

static gboolean send_to_first(ClewExchange *exchange, GArray *items, guint n_processes,
                              GError **error) {
    g_autoptr(GPtrArray) parcels = clew_parcels_new(exchange);
    guint size = g_array_get_element_size(items);
    for (guint i = 0; i < n_processes; i++)
        if (i != exchange->index)
            clew_parcels_add(parcels, i, items->data, (gsize)items->len * size);
    if (exchange->index >= n_processes)
        g_free(g_array_steal(items, NULL));
    if (!clew_exchange_parcels(exchange, parcels, error))
        return FALSE;
    for (guint i = 0; i < parcels->len; i++) {
        GByteArray *parcel = parcels->pdata[i];
        g_array_append_vals(items, parcel->data, parcel->len / size);
        g_free(g_byte_array_steal(parcel, NULL));
    }
    return TRUE;
}

gboolean clew_exchange_share(ClewExchange *exchange, GArray *items, GError **error) {
    return send_to_first(exchange, items, exchange->count, error);
}

gboolean clew_exchange_gather(ClewExchange *exchange, GArray *items, GError **error) {
    return send_to_first(exchange, items, 1, error);
}

guint clew_exchange_key_hash(gconstpointer key) {
    const guint64 *words = ((const ClewExchangeKey *)key)->words;
    return (guint)clew_hash_mix(words[0], words[1]);
}

gboolean clew_exchange_key_equal(gconstpointer a, gconstpointer b) {
    return memcmp(a, b, sizeof(ClewExchangeKey)) == 0;
}

/* Each item becomes the sum. */
static void sum_in_place(const GPtrArray *parcels, gsize size, ClewMergeFunc merge) {
    g_autoptr(GHashTable) sums = g_hash_table_new(clew_exchange_key_hash, clew_exchange_key_equal);
    for (int pass = 0; pass < 2; pass++) {
        for (guint i = 0; i < parcels->len; i++) {
            const GByteArray *parcel = parcels->pdata[i];
            for (gsize at = 0; at < parcel->len; at += size) {
                guint8 *item = parcel->data + at;
                gpointer sum = g_hash_table_lookup(sums, item);
                if (!sum)
                    g_hash_table_add(sums, item);
                else if (pass == 0)
                    merge(sum, item);
                else
                    memmove(item, sum, size);
            }
        }
    }
}

/* A key's sum is made on the process that its hash names, so none has to hold them all. */
gboolean clew_exchange_sum(ClewExchange *exchange, GArray *items, ClewMergeFunc merge,
                           GError **error) {
    if (!exchange)
        return TRUE;
    g_autoptr(GPtrArray) parcels = clew_parcels_new(exchange);
    g_autofree gsize *n_taken = g_new0(gsize, exchange->count);
    gsize size = g_array_get_element_size(items);
    for (gsize i = 0; i < items->len; i++) {
        const char *item = items->data + i * size;
        clew_parcels_add(parcels, clew_exchange_key_hash(item) % exchange->count, item, size);
    }
    if (!clew_exchange_parcels(exchange, parcels, error))
        return FALSE;
    sum_in_place(parcels, size, merge);
    if (!clew_exchange_parcels(exchange, parcels, error))
        return FALSE;
    for (gsize i = 0; i < items->len; i++) {
        char *item = items->data + i * size;
        guint home = clew_exchange_key_hash(item) % exchange->count;
        memcpy(item, ((GByteArray *)parcels->pdata[home])->data + n_taken[home]++ * size, size);
    }
    return TRUE;
}
