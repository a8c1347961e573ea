#include "export/columns.h"

#include "base/text.h"
#include "formats/table/header.h"

static ClewValue id_of(const ClewHistory *history, ClewEvent row) {
    if (row >= history->n_events || clew_history_type(history, row) > CLEW_COLLECTIVE)
        return clew_nil();
    const ClewInstance *instance = clew_history_instance(history, row);
    return clew_int(instance ? history->members[instance->first] : MIN(row, history->link[row]));
}

static ClewValue neighbours_of(const ClewHistory *history, ClewEvent row) {
    guint n;
    const ClewEdge *edges = clew_history_neighbours_to(history, row, &n);
    if (n == 0)
        return clew_nil();
    g_autoptr(GArray) ranks = clew_ids_new();
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < n && edges[i].from != row; i++)
        clew_ids_add(ranks, clew_history_pid(history, edges[i].from));
    clew_ids_sort_unique(ranks);
    clew_append_ids(text, ranks);
    return clew_string(clew_intern(text->str));
}

ClewValue clew_column_of_row(const ClewHistory *history, int role, ClewEvent row) {
    switch (role) {
    case CLEW_COLUMN_TYPE:
        return clew_string(clew_type_name(clew_history_type(history, row)));
    case CLEW_COLUMN_ID:
        return id_of(history, row);
    case CLEW_COLUMN_NEIGHBOURS:
        return neighbours_of(history, row);
    case CLEW_COLUMN_PENDING:
        return history->flags[row] & CLEW_FLAG_PENDING ? clew_int(1) : clew_nil();
    case CLEW_COLUMN_UNCERTAIN:
        return history->flags[row] & CLEW_FLAG_UNCERTAIN ? clew_int(1) : clew_nil();
    default:
        return role < 0 ? clew_nil() : clew_history_get(history, (guint)role, row);
    }
}
