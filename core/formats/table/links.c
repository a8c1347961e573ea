#include "formats/table/links.h"

#include "history/functions.h"
#include "history/order/pairing.h"

#include <string.h>

/* The rows that share one id. Whether they are a message or a multicast shows only at the end. */
typedef struct {
    guint32 sender; /* the W or M, or CLEW_NONE */
    guint32 newest; /* of the others, an index into `others`, or CLEW_NONE */
    guint32 n_others;
    guint32 number;
    ClewType other_type;
} Party;

typedef struct {
    guint32 row;
    guint32 previous;
} Other;

struct ClewTableLinks {
    ClewBuilder *builder;
    const ClewHistory *history;
    ClewPairing *pairing;
    ClewArena arena;
    GHashTable *parties_by_id;
    GHashTable *parties_by_number;
    GPtrArray *parties;
    GArray *others;
    GHashTable *attendance; /* party number and process, of each member of a large party */
    GHashTable *codes;      /* of tags and comms that are not small integers */
};

ClewTableLinks *clew_table_links_new(ClewBuilder *builder) {
    ClewTableLinks *links = g_new0(ClewTableLinks, 1);
    links->builder = builder;
    links->history = clew_builder_peek(builder);
    links->pairing = clew_pairing_new(builder);
    links->parties_by_id = g_hash_table_new(g_str_hash, g_str_equal);
    links->parties_by_number = g_hash_table_new(NULL, NULL);
    links->parties = g_ptr_array_new();
    links->others = g_array_new(FALSE, FALSE, sizeof(Other));
    links->attendance = g_hash_table_new(clew_value_hash, clew_value_equal);
    links->codes = g_hash_table_new(clew_value_hash, clew_value_equal);
    return links;
}

void clew_table_links_free(ClewTableLinks *links) {
    clew_pairing_free(links->pairing);
    g_hash_table_unref(links->parties_by_id);
    g_hash_table_unref(links->parties_by_number);
    g_ptr_array_unref(links->parties);
    g_array_unref(links->others);
    g_hash_table_unref(links->attendance);
    g_hash_table_unref(links->codes);
    clew_arena_clear(&links->arena);
    g_free(links);
}

static guint64 code_of_value(ClewTableLinks *links, ClewValue value) {
    if (value.kind == CLEW_INT && value.integer >= 0)
        return (guint64)value.integer;
    if (value.kind == CLEW_STRING)
        return (guint64)1 << 63 | value.string;
    guint code = GPOINTER_TO_UINT(g_hash_table_lookup(links->codes, &value));
    if (!code) {
        code = g_hash_table_size(links->codes) + 1;
        g_hash_table_insert(links->codes, clew_arena_copy(&links->arena, &value, sizeof value),
                            GUINT_TO_POINTER(code));
    }
    return G_MAXUINT64 - code;
}

static inline guint64 code_of(ClewTableLinks *links, ClewField field, guint32 row) {
    const ClewColumn *column = clew_history_column(links->history, field);
    gint64 code = clew_column_code(column, row);
    if (code == CLEW_NIL_CODE)
        return G_MAXUINT64;
    if (code >= 0 && column->kind == CLEW_INT && !column->kinds)
        return (guint64)code;
    return code_of_value(links, clew_column_get(column, row));
}

static void link_in_turn(ClewTableLinks *links, guint32 row, ClewType type) {
    guint32 pid = clew_history_pid(links->history, row);
    guint64 comm = code_of(links, CLEW_FIELD_COMM, row);
    if (type == CLEW_COLLECTIVE) {
        clew_builder_join(links->builder, row, clew_pairing_next_group(links->pairing, comm, pid));
        return;
    }
    gint64 peer = clew_history_code(links->history, CLEW_FIELD_PEER, row);
    if (peer == CLEW_NIL_CODE)
        return;
    guint64 tag = code_of(links, CLEW_FIELD_TAG, row);
    if (type == CLEW_WRITE)
        clew_pairing_send(links->pairing, &(ClewChannel){pid, (guint32)peer, tag, comm}, row);
    else if (type == CLEW_READ)
        clew_pairing_receive(links->pairing, &(ClewChannel){(guint32)peer, pid, tag, comm}, row);
}

/* An id such as 3 or 3.0 as a number, else CLEW_NONE. Ids such as 03 and 3.10 stay text. */
static guint32 number_of(const char *id) {
    guint32 number = 0;
    const char *c = id;
    for (; g_ascii_isdigit(*c) && c - id < CLEW_MOST_ID_DIGITS; c++)
        number = number * 10 + (guint32)(*c - '0');
    if (c == id || (*id == '0' && c > id + 1))
        return CLEW_NONE;
    gboolean has_mark = *c == '.' || *c == ',';
    gboolean is_whole = !*c || (has_mark && (g_str_equal(c + 1, "0") || g_str_equal(c + 1, "00")));
    return is_whole ? number : CLEW_NONE;
}

static Party *party_of(ClewTableLinks *links, const char *id, guint32 number) {
    Party *party = number != CLEW_NONE
                       ? g_hash_table_lookup(links->parties_by_number, GUINT_TO_POINTER(number))
                       : g_hash_table_lookup(links->parties_by_id, id);
    if (party)
        return party;
    party = clew_arena_new(&links->arena, Party, 1);
    *party = (Party){.sender = CLEW_NONE, .newest = CLEW_NONE, .number = links->parties->len};
    if (number != CLEW_NONE)
        g_hash_table_insert(links->parties_by_number, GUINT_TO_POINTER(number), party);
    else
        g_hash_table_insert(links->parties_by_id,
                            clew_arena_copy(&links->arena, id, strlen(id) + 1), party);
    g_ptr_array_add(links->parties, party);
    return party;
}

static const Other *other_at(const ClewTableLinks *links, guint32 index) {
    return index == CLEW_NONE ? NULL : &g_array_index(links->others, Other, index);
}

/* Returns FALSE if the row's process is in the party already. */
static gboolean attend(ClewTableLinks *links, const Party *party, guint32 row) {
    ClewValue key = clew_int((gint64)party->number << 32 | clew_history_pid(links->history, row));
    return g_hash_table_add(links->attendance, clew_arena_copy(&links->arena, &key, sizeof key));
}

static const char *add_other(ClewTableLinks *links, Party *party, guint32 row, ClewType type) {
    if (party->n_others > 0 && party->other_type != type)
        return "names both a collective and a message";
    if (party->n_others == 1)
        attend(links, party, other_at(links, party->newest)->row);
    if (party->n_others >= 1 && !attend(links, party, row))
        return "is used twice on one rank";
    Other other = {row, party->newest};
    party->newest = links->others->len;
    party->other_type = type;
    party->n_others++;
    g_array_append_val(links->others, other);
    return NULL;
}

static gboolean peer_may_be(const ClewHistory *history, guint32 row, guint32 other_row) {
    ClewValue peer = clew_history_get(history, CLEW_FIELD_PEER, row);
    return peer.kind == CLEW_NIL || peer.integer == clew_history_pid(history, other_row);
}

static const char *check_party(const ClewTableLinks *links, const Party *party) {
    if (party->sender == CLEW_NONE || party->n_others == 0)
        return NULL;
    if (party->other_type == CLEW_COLLECTIVE)
        return "names both a collective and a message";
    if (clew_history_type(links->history, party->sender) == CLEW_MULTICAST)
        return NULL;
    if (party->n_others > 1)
        return "gives a W more than one R; a multicast has the type M";
    guint32 read = other_at(links, party->newest)->row;
    gboolean agree = peer_may_be(links->history, party->sender, read) &&
                     peer_may_be(links->history, read, party->sender);
    return agree ? NULL : "joins a W and an R whose peers are not each other's ranks";
}

static const char *add(ClewTableLinks *links, guint32 row, const char *id, guint32 number) {
    ClewType type = clew_history_type(links->history, row);
    if (type > CLEW_COLLECTIVE)
        return NULL;
    if (!*id && number == CLEW_NONE) {
        link_in_turn(links, row, type);
        return NULL;
    }
    Party *party = party_of(links, id, number);
    const char *fault = NULL;
    if (type == CLEW_READ || type == CLEW_COLLECTIVE)
        fault = add_other(links, party, row, type);
    else if (party->sender != CLEW_NONE)
        fault = "has two senders";
    else
        party->sender = row;
    return fault ? fault : check_party(links, party);
}

const char *clew_table_links_add(ClewTableLinks *links, guint32 row, const char *id) {
    return add(links, row, id, number_of(id));
}

const char *clew_table_links_add_numbered(ClewTableLinks *links, guint32 row, guint32 id) {
    return add(links, row, "", id);
}

static void fill_peer(ClewTableLinks *links, guint32 row, guint32 other_row) {
    if (clew_history_get(links->history, CLEW_FIELD_PEER, row).kind == CLEW_NIL)
        clew_builder_set(links->builder, CLEW_FIELD_PEER, row,
                         clew_int(clew_history_pid(links->history, other_row)));
}

/* A row alone with its id is in a multicast only if its op says so. */
static gboolean is_lone_message_end(const ClewTableLinks *links, const Party *party) {
    gboolean has_sender = party->sender != CLEW_NONE;
    if (party->n_others + (guint32)has_sender != 1)
        return FALSE;
    guint32 row = has_sender ? party->sender : other_at(links, party->newest)->row;
    ClewType type = clew_history_type(links->history, row);
    ClewQuark op = clew_history_quark(links->history, CLEW_FIELD_OP, row);
    return type == CLEW_WRITE ||
           (type != CLEW_COLLECTIVE && clew_function_of_op(op)->role != CLEW_CALL_MULTICAST);
}

static void link_party(ClewTableLinks *links, const Party *party) {
    const Other *other = other_at(links, party->newest);
    gboolean has_sender = party->sender != CLEW_NONE;
    if (is_lone_message_end(links, party))
        return;
    if (other && has_sender && clew_history_type(links->history, party->sender) == CLEW_WRITE) {
        clew_builder_link(links->builder, party->sender, other->row);
        fill_peer(links, party->sender, other->row);
        fill_peer(links, other->row, party->sender);
        return;
    }
    guint32 group = clew_builder_new_group(links->builder);
    if (has_sender)
        clew_builder_join(links->builder, party->sender, group);
    for (; other; other = other_at(links, other->previous)) {
        clew_builder_join(links->builder, other->row, group);
        if (has_sender)
            fill_peer(links, other->row, party->sender);
    }
}

void clew_table_links_finish(ClewTableLinks *links) {
    for (guint i = 0; i < links->parties->len; i++)
        link_party(links, links->parties->pdata[i]);
}
