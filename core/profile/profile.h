/* The time that a run spent in MPI, by call, site, routine, rank and communicator. */
#pragma once

#include "history/stored-tree.h"

#include <json.h>

typedef enum {
    CLEW_BY_CALL,
    CLEW_BY_SITE,
    CLEW_BY_ROUTINE,
    CLEW_BY_COMM,
    CLEW_BY_RANK,
    CLEW_BY_LOCATION, /* which users do not name: it goes with the site */
    CLEW_N_PROFILE_KEYS,
} ClewProfileKey;

typedef struct {
    ClewProfileKey keys[CLEW_N_PROFILE_KEYS];
    guint n_keys;
} ClewGrouping;

/* Times here are whole nanoseconds, as doubles so that no trace can make a sum overflow. */
typedef struct {
    guint64 count;
    guint64 bytes;
    double time;
    double wait;
} ClewCost;

typedef struct {
    guint32 keys[CLEW_N_PROFILE_KEYS]; /* quarks or 0, and the rank; first, to serve as a key */
    ClewCost cost;
} ClewProfileCell;

typedef struct {
    GPtrArray *cells; /* ClewProfileCell, in the order of their first calls */
    double run_time;  /* from its first call until it was last seen */
    double mpi_time;  /* while any of its threads was in a call */
    double setup;     /* the part of that which went into starting and ending MPI */
} ClewRankProfile;

typedef struct {
    const ClewHistory *history;
    ClewRankProfile *ranks;
    gboolean has_run_times; /* an event table may lack any of these */
    gboolean has_times;
    gboolean has_waits;
} ClewProfile;

/* The history has to outlive it. */
ClewProfile *clew_profile_new(const ClewHistory *history);
void clew_profile_free(ClewProfile *profile);

const char *clew_profile_key_name(ClewProfileKey key);

/* From names with commas between them. */
gboolean clew_grouping_parse(const char *text, ClewGrouping *grouping, GError **error);

/* For tables whose keys are those of cells. */
guint clew_profile_hash_keys(gconstpointer keys);
gboolean clew_profile_equal_keys(gconstpointer a, gconstpointer b);

static inline void clew_cost_add(ClewCost *sum, ClewCost cost) {
    if (!g_uint64_checked_add(&sum->count, sum->count, cost.count))
        sum->count = G_MAXUINT64;
    if (!g_uint64_checked_add(&sum->bytes, sum->bytes, cost.bytes))
        sum->bytes = G_MAXUINT64;
    sum->time += cost.time;
    sum->wait += cost.wait;
}

/* Nil unless it is known. */
static inline ClewValue clew_profile_seconds(gboolean is_known, double nanoseconds) {
    return is_known ? clew_real(nanoseconds / 1e9) : clew_nil();
}

static inline ClewValue clew_profile_count(guint64 count) {
    return clew_int((gint64)MIN(count, G_MAXINT64));
}

/* Over all the ranks of the run, so `least` is 0 if one has no part. */
typedef struct {
    double least;
    double most;
    guint32 most_rank;
    guint32 n_ranks; /* that have a part */
} ClewSpread;

/* Takes the ranks in order. */
void clew_spread_add(ClewSpread *spread, guint32 pid, double value);

typedef struct {
    ClewProfileCell sum; /* the keys that are not grouped by are 0 */
    ClewSpread spread;   /* of the time */
} ClewProfileRow;

/* ClewProfileRow, costliest first. */
GPtrArray *clew_profile_rows(const ClewProfile *profile, const ClewGrouping *grouping);

char *clew_profile_text(const ClewProfile *profile, const ClewGrouping *grouping);
json_object *clew_profile_json(const ClewProfile *profile, const ClewGrouping *grouping);
ClewStoredTree *clew_profile_tree(const ClewProfile *profile);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewProfile, clew_profile_free)
