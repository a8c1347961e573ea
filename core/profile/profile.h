/* The time that a run spent in MPI, by call, site, routine, rank and communicator. */
#pragma once

#include "base/containers/id-set.h"
#include "base/exchange.h"
#include "base/progress.h"
#include "history/stored-tree.h"

#include <json.h>
#include <math.h>

typedef enum {
    CLEW_BY_CALL,
    CLEW_BY_SITE,
    CLEW_BY_ROUTINE,
    CLEW_BY_COMM,
    CLEW_BY_RANK,
    CLEW_BY_LOCATION, /* which users do not name: it goes with the site */
    CLEW_BY_PATH,     /* nor this: a call's index in `sites`, or an event's call path */
    CLEW_N_PROFILE_KEYS,
} ClewProfileKey;

typedef enum { CLEW_COST_TIME, CLEW_COST_WAIT, CLEW_N_COST_KINDS } ClewCostKind;

/* Each but the last puts the largest first. */
typedef enum {
    CLEW_ORDER_TIME,
    CLEW_ORDER_WAIT,
    CLEW_ORDER_COUNT,
    CLEW_ORDER_BYTES,
    CLEW_ORDER_MOST, /* on one rank */
    CLEW_ORDER_NAME,
    CLEW_N_PROFILE_ORDERS,
} ClewProfileOrder;

typedef struct {
    ClewProfileKey keys[CLEW_N_PROFILE_KEYS];
    guint n_keys;
    ClewProfileOrder order;
    ClewCostKind kind; /* that CLEW_ORDER_MOST goes by */
    gboolean is_reversed;
} ClewGrouping;

/* Times here are whole nanoseconds, as doubles so that no trace can make a sum overflow. */
typedef struct {
    guint64 count;
    guint64 bytes;
    double time;
    double wait;
} ClewCost;

/* The one call that cost the most. In a trace without calls, events stand for them. */
typedef struct {
    guint32 call;
    guint32 rank;
    ClewEvent latecomer; /* the row that it waited for, or CLEW_NONE */
    double amount;
} ClewPeak;

/* Waiting for one rank. */
typedef struct {
    guint32 rank;
    ClewEvent latecomer; /* of the longest wait */
    double longest;
    double wait;
} ClewDelay;

typedef struct {
    guint32 keys[CLEW_N_PROFILE_KEYS]; /* quarks or 0, and the rank; first, to serve as a key */
    ClewCost cost;
    ClewPeak peaks[CLEW_N_COST_KINDS];
    gboolean is_found;
    GArray *delays; /* ClewDelay, or NULL; a rank may have several */
} ClewProfileCell;

typedef struct {
    GPtrArray *cells; /* ClewProfileCell, in the order of their first calls */
    double run_time;  /* from its first call until it was last seen */
    double mpi_time;  /* while any of its threads was in a call */
    double setup;     /* the part of that which went into starting and ending MPI */
} ClewRankProfile;

/* What earlier parts of the run have cost. Without a call in its keys, it is time in MPI. */
typedef struct {
    guint32 keys[CLEW_N_PROFILE_KEYS];
    ClewCost cost;
} ClewEarlierCost;

/* The part of a run to measure. A call that overlaps it counts, with the time that lies within. */
typedef struct {
    guint32 first_rank;
    guint32 end_rank;
    double start; /* seconds */
    double end;
    gboolean is_logical;    /* the two are logical times, which cut no call */
    gboolean is_detailed;   /* cells have paths and delays */
    const ClewIdSet *found; /* the calls that make a cell found, or NULL */
    gboolean has_paths;     /* cells have those, though it is not detailed */
    gboolean is_followed;   /* a later part of the run has the calls that are still open */
    gboolean is_from_start; /* what was dropped before the history counts too */
    const GArray *earlier;  /* ClewEarlierCost, by rank; or NULL */
} ClewProfileScope;

static inline ClewProfileScope clew_whole_run(const ClewHistory *history) {
    return (ClewProfileScope){0, history->n_procs, -INFINITY, INFINITY};
}

typedef struct {
    const ClewHistory *history;
    ClewRankProfile *ranks;
    GPtrArray *cells;       /* those of all ranks in turn */
    guint32 n_ranks;        /* in its scope */
    gboolean has_run_times; /* an event table may lack any of these */
    gboolean has_times;
    gboolean has_waits;
    gboolean is_spread; /* several processes have made it */
} ClewProfile;

ClewProfile *clew_profile_new(const ClewHistory *history);
ClewProfile *clew_profile_new_within(const ClewHistory *history, ClewProfileScope scope);

/* For a trace of any size. `exchange` may be NULL; with one, processes but the first get NULL
 * without an error. */
ClewProfile *clew_profile_trace(const char *path, double start, double end, ClewExchange *exchange,
                                const ClewProgress *progress, GError **error);
void clew_profile_free(ClewProfile *profile);

/* The keys of a call's cell in a detailed profile, or of an event's in a trace without calls. Of
 * several communicators it may give another. Returns FALSE for what is no MPI call. */
gboolean clew_profile_keys_of(const ClewHistory *history, guint32 call, guint32 *keys);

/* Whether it starts or ends MPI. */
gboolean clew_profile_is_setup(const guint32 *keys);

const char *clew_profile_key_name(ClewProfileKey key);

/* From names with commas between them. */
gboolean clew_grouping_parse(const char *text, ClewGrouping *grouping, GError **error);

gboolean clew_grouping_parse_order(const char *name, ClewGrouping *grouping, GError **error);
const char *clew_profile_order_name(ClewProfileOrder order);
gboolean clew_grouping_has(const ClewGrouping *grouping, ClewProfileKey key);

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

static inline void clew_delay_add(ClewDelay *sum, ClewDelay delay) {
    if (delay.longest > sum->longest)
        *sum = (ClewDelay){delay.rank, delay.latecomer, delay.longest, sum->wait};
    sum->wait += delay.wait;
}

static inline double clew_cost_of(ClewCost cost, ClewCostKind kind) {
    return kind == CLEW_COST_WAIT ? cost.wait : cost.time;
}

/* Nil unless it is known. */
static inline ClewValue clew_profile_seconds(gboolean is_known, double nanoseconds) {
    return is_known ? clew_real(nanoseconds / 1e9) : clew_nil();
}

static inline ClewValue clew_profile_count(guint64 count) {
    return clew_int((gint64)MIN(count, G_MAXINT64));
}

/* Over all the ranks of the scope, so `least` is 0 if one has no part. */
typedef struct {
    double least;
    double most;
    guint32 most_rank;
    guint32 n_ranks; /* that have a part */
} ClewSpread;

/* Takes the ranks in order. */
void clew_spread_add(ClewSpread *spread, guint32 pid, double value);

/* The sum of some cells. */
typedef struct {
    ClewCost cost;
    ClewPeak peaks[CLEW_N_COST_KINDS];
    ClewSpread spreads[CLEW_N_COST_KINDS];
    gboolean is_found;
    guint32 pid;     /* whose cells are being added */
    ClewCost on_pid; /* of those so far */
} ClewTotal;

/* A total starts as zeros, takes the ranks in order, and has its spreads once it is finished. */
void clew_total_add(ClewTotal *total, const ClewProfileCell *cell);
void clew_total_finish(ClewTotal *total, const ClewProfile *profile);

/* The call to look at: the one with the longest wait if that is asked for and any waited. */
const ClewPeak *clew_total_peak(const ClewTotal *total, ClewCostKind kind);

/* The rank that the cells of a detailed profile waited for the most. Its `wait` is 0 if none. */
ClewDelay clew_find_laggard(const GPtrArray *cells);

typedef struct {
    guint32 keys[CLEW_N_PROFILE_KEYS]; /* 0 unless they are grouped by; first, to serve as a key */
    GPtrArray *cells;
    ClewTotal total;
} ClewProfileRow;

/* ClewProfileRow in the grouping's order, for all of a profile's cells or some. */
GPtrArray *clew_profile_rows(const ClewProfile *profile, const GPtrArray *cells,
                             const ClewGrouping *grouping);

/* The ranks' times added up. */
ClewRankProfile clew_profile_sum(const ClewProfile *profile);

/* What the reader has to know of the numbers. The array does not own its texts. */
GPtrArray *clew_profile_notes(const ClewProfile *profile, const ClewGrouping *grouping);

typedef struct {
    GString *lead;       /* the lines that go before it */
    GPtrArray *headings; /* the grouping's keys, and then the numbers */
    GPtrArray *cells;    /* row by row */
    GPtrArray *texts;    /* private */
    guint n_rows;        /* that there are, even if it has only the first */
} ClewProfileTable;

ClewProfileTable clew_profile_tabulate(const ClewProfile *profile, const ClewGrouping *grouping,
                                       guint most_rows);
void clew_profile_table_clear(ClewProfileTable *table);

char *clew_profile_text(const ClewProfile *profile, const ClewGrouping *grouping);
json_object *clew_profile_json(const ClewProfile *profile, const ClewGrouping *grouping);
ClewStoredTree *clew_profile_tree(const ClewProfile *profile);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewProfile, clew_profile_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewProfileTable, clew_profile_table_clear)
