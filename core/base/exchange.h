/* How processes that share one piece of work talk. All of them make the same calls in the same
 * order. The core knows no way to do that; `clew-mpi` gives it one. */
#pragma once

#include <glib.h>

typedef struct ClewExchange {
    guint index; /* of this process */
    guint count;
    /* Sends parcel i to process i, and puts what that one has sent in its place. */
    void (*swap)(struct ClewExchange *exchange, GByteArray **parcels);
    guint n_on_host;  /* that share this one's memory, itself included */
    gboolean is_over; /* one has given up */
    guint64 n_bytes_sent;
} ClewExchange;

/* An empty GByteArray for each process. */
GPtrArray *clew_parcels_new(const ClewExchange *exchange);

static inline void clew_parcels_add(GPtrArray *parcels, guint process, gconstpointer bytes,
                                    gsize size) {
    g_byte_array_append(parcels->pdata[process], bytes, (guint)size);
}

#define CLEW_FOREACH_IN_PARCEL(Type, item, parcel)                                                 \
    for (typeof(Type) *(item) = (gpointer)((GByteArray *)(parcel))->data;                          \
         (item) &&                                                                                 \
         (guint8 *)((item) + 1) <= ((GByteArray *)(parcel))->data + ((GByteArray *)(parcel))->len; \
         (item)++)

/* Fails, on all processes alike, if one of them has given up. */
gboolean clew_exchange_parcels(ClewExchange *exchange, GPtrArray *parcels, GError **error);

/* Takes the place of whichever exchange is next, and ends them. Afterwards `error` is that of the
 * first process that has given up. */
void clew_exchange_give_up(ClewExchange *exchange, GError **error);

/* Appends the items of all other processes. */
gboolean clew_exchange_share(ClewExchange *exchange, GArray *items, GError **error);

/* The same on the first process, while the others lose theirs. */
gboolean clew_exchange_gather(ClewExchange *exchange, GArray *items, GError **error);

/* Items start with this. */
typedef struct {
    guint64 words[2];
} ClewExchangeKey;

guint clew_exchange_key_hash(gconstpointer key);
gboolean clew_exchange_key_equal(gconstpointer a, gconstpointer b);

typedef void (*ClewMergeFunc)(gpointer sum, gconstpointer item);

/* Replaces each item by the sum of those with its key on all processes. Without an exchange there
 * are no others. */
gboolean clew_exchange_sum(ClewExchange *exchange, GArray *items, ClewMergeFunc merge,
                           GError **error);
