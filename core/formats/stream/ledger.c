#include "formats/stream/ledger.h"

#include <string.h>

static guint hash_attributes(gconstpointer key) {
    const ClewAttributes *attributes = key;
    return (guint)attributes->received_bytes * 8191 + attributes->signature * 1021 +
           attributes->traits + attributes->reduction * 65521;
}

static gboolean equal_attribute_sets(gconstpointer a, gconstpointer b) {
    return memcmp(a, b, sizeof(ClewAttributes)) == 0;
}

GHashTable *clew_attributes_index_new(void) {
    return g_hash_table_new_full(hash_attributes, equal_attribute_sets, g_free, NULL);
}

guint32 clew_traits_of_site(const ClewSite *site) {
    g_autofree char *name = g_ascii_strdown(site->call ? clew_quark_text(site->call) : "", -1);
    switch (site->role) {
    case CLEW_CALL_SEND:
        return strstr(name, "bsend")   ? CLEW_TRAIT_BUFFERED
               : strstr(name, "ssend") ? CLEW_TRAIT_SYNCHRONOUS
                                       : 0;
    case CLEW_CALL_COMPLETION:
    case CLEW_CALL_INSPECTION:
        return g_str_equal(name, "mpi_wait") || g_str_equal(name, "mpi_waitall")
                   ? 0
                   : CLEW_TRAIT_CHOSEN;
    case CLEW_CALL_PROBE:
    case CLEW_CALL_MATCHING_PROBE:
        return g_str_has_prefix(name, "mpi_i") ? CLEW_TRAIT_CHOSEN : 0;
    case CLEW_CALL_MULTICAST:
    case CLEW_CALL_COLLECTIVE:
        return site->form != CLEW_FORM_BLOCKING ? CLEW_TRAIT_IMMEDIATE : 0;
    case CLEW_CALL_CREATION:
        return CLEW_TRAIT_CREATES;
    default:
        return 0;
    }
}

guint32 clew_traits_of_pattern(const ClewMessage *wanted) {
    return (wanted->peer == CLEW_STREAM_ANY ? CLEW_TRAIT_ANY_SOURCE : 0) |
           (wanted->tag == CLEW_STREAM_ANY ? CLEW_TRAIT_ANY_TAG : 0);
}

ClewProbed clew_probed_from(const ClewOpenCall *probe, ClewStatus status) {
    const ClewMessage *wanted = &probe->arguments.wanted;
    return (ClewProbed){wanted->comm, clew_comm_world_rank(wanted->comm, status.source),
                        clew_traits_of_pattern(wanted) | probe->stamp.site->traits};
}

void clew_probed_pass_on(ClewProbed *probed, ClewOperation *receive) {
    if (!receive || receive->message.comm != probed->comm ||
        receive->message.peer != probed->source)
        return;
    receive->attributes.traits |= probed->traits;
    *probed = (ClewProbed){0};
}

static guint32 intern_attributes(const ClewBundleReader *bundle, const ClewAttributes *attributes) {
    GArray *attribute_sets = bundle->ledger->attribute_sets;
    guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(bundle->attribute_sets, attributes));
    if (!number) {
        number = g_array_append_vals(attribute_sets, attributes, 1)->len;
        g_hash_table_insert(bundle->attribute_sets, g_memdup2(attributes, sizeof *attributes),
                            GUINT_TO_POINTER(number));
    }
    return number - 1;
}

static void set_detail(const ClewStream *stream, ClewDetail detail, guint32 row, gint64 value) {
    clew_column_set(&clew_builder_peek(stream->bundle->builder)->details[detail], row,
                    clew_int(value));
}

static guint32 chosen_by_end(const ClewOperation *operation) {
    return operation->end.site ? operation->end.site->traits & CLEW_TRAIT_CHOSEN : 0;
}

void clew_ledger_note_start(const ClewStream *stream, const ClewOperation *operation,
                            guint32 position) {
    ClewAttributes attributes = operation->attributes;
    attributes.signature = operation->got.signature;
    attributes.traits |= chosen_by_end(operation);
    set_detail(stream, CLEW_DETAIL_ATTRIBUTES, operation->row,
               intern_attributes(stream->bundle, &attributes));
    set_detail(stream, CLEW_DETAIL_START, operation->row, (gint64)operation->n_started - position);
}

/* A rank is not held up by a send that it buffers, tests or could have passed over. */
void clew_ledger_note_finish(const ClewStream *stream, const ClewOperation *operation,
                             guint32 n_started) {
    if (operation->row == CLEW_NONE ||
        (clew_operation_sends(operation) &&
         (operation->attributes.traits & CLEW_TRAIT_BUFFERED || chosen_by_end(operation))))
        return;
    set_detail(stream, CLEW_DETAIL_FINISH, operation->row, n_started - operation->n_started - 1);
}

void clew_ledger_note_creation(const ClewStream *stream, const ClewOperation *operation) {
    const ClewSite *site = operation->start.site;
    ClewCreation creation = {stream->rank, operation->n_started,          site->call,
                             site->place,  operation->message.comm->name, stream->has_threads};
    g_array_append_val(stream->bundle->ledger->creations, creation);
}

static void add_open(const ClewStream *stream, const ClewSite *site,
                     const ClewOperation *operation) {
    ClewOpenRequest open = {stream->rank, site->call, site->place,
                            CLEW_N_TYPES, CLEW_NONE,  .instance = CLEW_NONE};
    if (operation) {
        open.type = operation->type;
        open.position = clew_operation_sends(operation) && operation->row != CLEW_NONE
                            ? operation->posted
                            : CLEW_NONE;
        open.start = operation->n_started;
        open.instance = operation->in_group ? operation->group : CLEW_NONE;
        open.peer = operation->got.peer;
        open.tag = operation->got.tag;
        open.comm = operation->message.comm ? operation->message.comm->name : 0;
    }
    g_array_append_val(stream->bundle->ledger->open_requests, open);
}

void clew_ledger_note_request(const ClewStream *stream, const ClewRequest *request) {
    if (!request->active[0] && !request->active[1] && !request->is_persistent)
        add_open(stream, request->site, NULL);
    for (int i = 0; i < CLEW_MOST_OPERATIONS; i++) {
        const ClewOperation *operation = request->active[i];
        if (operation && operation->state == CLEW_OPERATION_OPEN && !operation->end.site)
            add_open(stream, operation->start.site, operation);
    }
}
