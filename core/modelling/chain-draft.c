#include "modelling/chain-draft.h"

enum { INDENT = 4 };

/* A run of events of one kind, or a loop. In a g_rc_box. */
typedef struct {
    ClewEventKind kind;
    GPtrArray *body; /* of a loop, else NULL */
    guint32 least;
    guint32 most;
} Item;

static void clear_item(gpointer item) {
    g_clear_pointer(&((Item *)item)->body, g_ptr_array_unref);
}

static void release_item(gpointer item) {
    g_rc_box_release_full(item, clear_item);
}

static Item *item_at(const GPtrArray *items, guint i) {
    return items->pdata[i];
}

static gboolean are_alike(const Item *a, const Item *b, ClewDraftDetail detail);

static gboolean all_alike(const GPtrArray *a, guint a_from, const GPtrArray *b, guint b_from,
                          guint count, ClewDraftDetail detail) {
    for (guint i = 0; i < count; i++)
        if (!are_alike(item_at(a, a_from + i), item_at(b, b_from + i), detail))
            return FALSE;
    return TRUE;
}

/* Counts play no part. */
static gboolean are_alike(const Item *a, const Item *b, ClewDraftDetail detail) {
    if (a->body || b->body)
        return a->body && b->body && a->body->len == b->body->len &&
               all_alike(a->body, 0, b->body, 0, a->body->len, detail);
    return a->kind.type == b->kind.type && a->kind.op == b->kind.op &&
           a->kind.callpath == b->kind.callpath &&
           (!detail.by_site || a->kind.site == b->kind.site) &&
           (!detail.by_tag || a->kind.tag == b->kind.tag);
}

static void widen_kind(ClewEventKind *kind, const ClewEventKind *other) {
    kind->site = kind->site == other->site ? kind->site : 0;
    kind->tag = kind->tag == other->tag ? kind->tag : CLEW_NIL_CODE;
}

static void widen(Item *item, const Item *other) {
    item->least = MIN(item->least, other->least);
    item->most = MAX(item->most, other->most);
    widen_kind(&item->kind, &other->kind);
    for (guint i = 0; item->body && i < item->body->len; i++)
        widen(item_at(item->body, i), item_at(other->body, i));
}

/* The last items become one more round of the loop before them. */
static void add_round(GPtrArray *items, Item *loop) {
    guint from = items->len - loop->body->len;
    for (guint i = from; i < items->len; i++)
        widen(item_at(loop->body, i - from), item_at(items, i));
    loop->least = ++loop->most;
    g_ptr_array_set_size(items, (int)from);
}

static Item *make_loop(GPtrArray *items, guint from, guint period) {
    Item *loop = g_rc_box_new0(Item);
    *loop = (Item){.body = g_ptr_array_new_with_free_func(release_item), .least = 1, .most = 1};
    for (guint i = 0; i < period; i++)
        g_ptr_array_add(loop->body, g_ptr_array_steal_index(items, from));
    g_ptr_array_insert(items, (int)from, loop);
    return loop;
}

static gboolean fold_end(GPtrArray *items, ClewDraftDetail detail) {
    for (guint period = 2; period < items->len; period++) {
        guint from = items->len - period;
        Item *loop = item_at(items, from - 1);
        if (!loop->body || loop->body->len != period ||
            !all_alike(loop->body, 0, items, from, period, detail)) {
            if (from < period || !all_alike(items, from - period, items, from, period, detail))
                continue;
            loop = make_loop(items, from - period, period);
        }
        add_round(items, loop);
        return TRUE;
    }
    return FALSE;
}

static guint count_items(const GPtrArray *items) {
    guint count = 0;
    for (guint i = 0; i < items->len; i++)
        count += item_at(items, i)->body ? count_items(item_at(items, i)->body) : 1;
    return count;
}

static Item item_of(const ClewHistory *history, ClewEvent event, ClewDraftDetail detail) {
    Item item = {clew_event_kind_of(history, event), .least = 1, .most = 1};
    item.kind.tag = detail.has_tags ? item.kind.tag : CLEW_NIL_CODE;
    return item;
}

GPtrArray *clew_draft_chain(const ClewHistory *history, const ClewEvent *events, guint count,
                            ClewDraftDetail detail) {
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(release_item);
    /* A loop is only seen after its second round. */
    for (guint i = 0; i < count && items->len <= 2 * detail.most_items;) {
        Item run = item_of(history, events[i], detail);
        for (i++; i < count; i++) {
            Item next = item_of(history, events[i], detail);
            if (!are_alike(&run, &next, detail))
                break;
            widen_kind(&run.kind, &next.kind);
            run.least = ++run.most;
        }
        g_ptr_array_add(items, g_rc_box_dup(sizeof run, &run));
        while (fold_end(items, detail))
            continue;
    }
    return count_items(items) <= detail.most_items ? g_steal_pointer(&items) : NULL;
}

/* For each pair of places, the longest subsequence that the two have in common from there on. */
static guint *align(const GPtrArray *a, const GPtrArray *b, ClewDraftDetail detail) {
    gsize width = b->len + 1;
    guint *common = g_new0(guint, (a->len + 1) * width);
    for (guint i = a->len; i-- > 0;) {
        for (guint j = b->len; j-- > 0;) {
            guint *cell = &common[i * width + j];
            *cell = are_alike(item_at(a, i), item_at(b, j), detail) ? cell[width + 1] + 1
                                                                    : MAX(cell[width], cell[1]);
        }
    }
    return common;
}

gboolean clew_draft_merge(GPtrArray *draft, GPtrArray *other, ClewDraftDetail detail) {
    g_autofree guint *common = align(draft, other, detail);
    gsize width = other->len + 1;
    guint length = draft->len;
    for (guint i = 0, j = 0, at = 0; i < length || j < other->len; at++) {
        const guint *cell = &common[i * width + j];
        if (i < length && j < other->len &&
            are_alike(item_at(draft, at), item_at(other, j), detail)) {
            widen(item_at(draft, at), item_at(other, j++));
            i++;
            continue;
        }
        if (j == other->len || (i < length && cell[width] >= cell[1]))
            i++;
        else
            g_ptr_array_insert(draft, (int)at, g_rc_box_acquire(item_at(other, j++)));
        item_at(draft, at)->least = 0;
    }
    return count_items(draft) <= detail.most_items;
}

gboolean clew_drafts_equal(const GPtrArray *a, const GPtrArray *b, ClewDraftDetail detail) {
    if (a->len != b->len)
        return FALSE;
    for (guint i = 0; i < a->len; i++) {
        const Item *x = item_at(a, i);
        const Item *y = item_at(b, i);
        if (!are_alike(x, y, detail) || x->least != y->least || x->most != y->most ||
            (x->body && !clew_drafts_equal(x->body, y->body, detail)))
            return FALSE;
    }
    return TRUE;
}

static void append_count(GString *out, const Item *item) {
    if (item->least == 0)
        g_string_append_c(out, item->most == 1 ? '?' : '*');
    else if (item->least < item->most)
        g_string_append_c(out, '+');
    else if (item->most > 1)
        g_string_append_printf(out, "^%u", item->most);
}

void clew_draft_append(GString *out, const GPtrArray *draft, const ClewKindTable *kinds,
                       int indent) {
    for (guint i = 0; i < draft->len; i++) {
        const Item *item = item_at(draft, i);
        g_string_append_printf(out, "%*s", indent, "");
        if (item->body) {
            clew_draft_append(g_string_append(out, "(\n"), item->body, kinds, indent + INDENT);
            g_string_append_printf(out, "%*s)", indent, "");
        } else {
            clew_event_kind_append(out, kinds, &item->kind);
        }
        append_count(out, item);
        g_string_append_c(out, '\n');
    }
}
