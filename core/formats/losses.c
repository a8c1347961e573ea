#include "formats/losses.h"

#include "base/containers/bits.h"

static gboolean has_losses(const guint64 *ranks, gint64 pid) {
    return !ranks || pid == CLEW_NIL_CODE || clew_bits_get(ranks, (gsize)pid);
}

/* The words for a bad end stay true, but no check may take the last event for the rank's last. */
static void forget_ending(ClewProcess *process) {
    if (process->fate == CLEW_FATE_UNKNOWN || process->fate == CLEW_FATE_FINISHED)
        process->ending = clew_intern("unknown, as events are lost");
    process->fate = CLEW_FATE_UNKNOWN;
}

/* Lost messages may have been all that kept other sends from racing for a wildcard receive. */
static gboolean is_in_doubt(const ClewHistory *history, const guint64 *ranks, guint32 row) {
    if (clew_history_type(history, row) > CLEW_READ || history->flags[row] & CLEW_FLAG_IN_INSTANCE)
        return FALSE;
    if (history->link[row] != CLEW_NONE)
        return clew_history_code(history, CLEW_FIELD_WILDCARD, row) == 1;
    return has_losses(ranks, clew_history_code(history, CLEW_FIELD_PEER, row));
}

void clew_note_losses(ClewBuilder *builder, const guint64 *ranks) {
    const ClewHistory *history = clew_builder_peek(builder);
    for (guint32 pid = 0; pid < clew_builder_count_processes(builder); pid++)
        if (has_losses(ranks, pid))
            forget_ending(clew_builder_process(builder, pid));
    for (guint32 row = 0; row < history->n_rows; row++)
        if (is_in_doubt(history, ranks, row))
            clew_builder_add_flags(builder, row, CLEW_FLAG_UNCERTAIN);
}
