/* How a reader makes a history: add rows, set their fields, link them, finish.
 *
 * Each process's rows come in program order, but processes may interleave. Row numbers hold only
 * until clew_builder_finish(), which sorts the rows. */
#pragma once

#include "base/progress.h"
#include "history/history.h"

/* Private; it is here so that setting a field needs no call. */
typedef struct {
    ClewHistory *history;
    guint32 capacity;
    guint32 n_affordable; /* rows, until memory is looked at again */
    guint32 n_groups;
    /* The last rows, which are neither events nor pending. With any, all rows come in their final
     * order. */
    guint32 n_others;
    GArray *processes;      /* ClewProcess */
    GArray *neighbours;     /* ClewNeighbour */
    GArray *n_calls;        /* by process */
    GHashTable *call_sites; /* the index of each ClewCallSite, plus 1 */
} ClewBuilder;

/* What to do when the links make an event happen before itself. */
typedef enum {
    CLEW_CYCLES_REFUSE, /* a table that says so is wrong */
    CLEW_CYCLES_BREAK,  /* MPI lets ranks leave some collectives early: drop edges, note a gap */
} ClewCyclePolicy;

ClewBuilder *clew_builder_new(const char *path, const char *format);
void clew_builder_free(ClewBuilder *builder);

/* The unfinished history, for reading back rows and for its `command`. */
ClewHistory *clew_builder_peek(ClewBuilder *builder);

/* Makes sure that the process exists. `pid` is below CLEW_MAX_PROCESSES. */
ClewProcess *clew_builder_process(ClewBuilder *builder, guint32 pid);

guint32 clew_builder_count_processes(const ClewBuilder *builder);

/* Returns the new row, or CLEW_NONE past the limit on events. */
guint32 clew_builder_add(ClewBuilder *builder, guint32 pid, ClewType type, GError **error);
void clew_builder_add_flags(ClewBuilder *builder, guint32 row, guint8 flags);
void clew_builder_remove_flags(ClewBuilder *builder, guint32 row, guint8 flags);

/* The same for many rows at once, which are still to be given their `pid`, and their flags if
 * `flags` is NULL. Returns the first. */
guint32 clew_builder_add_rows(ClewBuilder *builder, const guint8 *flags, guint32 count,
                              GError **error);
void clew_builder_set_rows(ClewBuilder *builder, guint field, guint32 first, ClewCodes values);

/* Returns the index of a user field, adding it if new. */
guint clew_builder_user_field(ClewBuilder *builder, ClewQuark name);

static inline ClewColumn *clew_history_edit_column(ClewHistory *history, guint field) {
    return &g_array_index(history->fields, ClewFieldColumn, field).column;
}

/* `pid`, `peer` and `posted` take integers, and `op` strings. */
G_ALWAYS_INLINE static inline void clew_builder_set(ClewBuilder *builder, guint field, guint32 row,
                                                    ClewValue value) {
    clew_column_set(clew_history_edit_column(builder->history, field), row, value);
}

/* From now on `time`, `duration` and `wait` are set as integer nanoseconds. */
void clew_builder_use_nanoseconds(ClewBuilder *builder);

/* Links to and from pending calls that are no events are dropped at the end. */
void clew_builder_link(ClewBuilder *builder, guint32 write_row, guint32 read_row);

/* A group is one multicast or collective. Its flow follows from its members' type and op. */
guint32 clew_builder_new_group(ClewBuilder *builder);
void clew_builder_join(ClewBuilder *builder, guint32 row, guint32 group);

/* Says that a member of a collective has a list of those that it receives from, and that `source`
 * is in it unless that is CLEW_NONE. Without a list it receives from all that its flow allows. */
void clew_builder_add_neighbour(ClewBuilder *builder, guint32 row, guint32 source);

/* The index of a call site, which is added if it is new. */
guint32 clew_builder_call_site(ClewBuilder *builder, ClewCallSite site);

/* Adds calls of a process, after those of all lower ones, and returns the first. Their columns are
 * still to be set. Returns CLEW_NONE past the limit. */
ClewCall clew_builder_add_calls(ClewBuilder *builder, guint32 pid, guint32 count, GError **error);

/* Takes over its `members`. */
void clew_builder_add_comm(ClewBuilder *builder, ClewComm comm);
void clew_builder_add_gap(ClewBuilder *builder, const char *reason, guint64 count);

/* The builder can only be freed afterwards. */
ClewHistory *clew_builder_finish(ClewBuilder *builder, ClewCyclePolicy cycles,
                                 const ClewProgress *progress, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewBuilder, clew_builder_free)
