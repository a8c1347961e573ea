/* What a model expects of one rank in one round of a run, which need not be its own. */
#pragma once

#include "infer/model.h"

typedef enum { CLEW_ONCE, CLEW_AT_MOST_ONCE, CLEW_ANY_NUMBER } ClewOccurrence;

typedef struct {
    ClewDeed deed;        /* any value will do for a field that has none */
    const ClewTerm *term; /* or NULL; its rule holds for a peer that `deed` leaves open */
    ClewEvent reference;
    guint32 group; /* neighbours of the same group may come in any order; 0 is none */
    ClewOccurrence occurrence;
} ClewExpected;

typedef struct {
    const ClewModel *model;
    const ClewHistory *history;
    gboolean is_own;
    gboolean has_same_ranks;
    gboolean has_same_sites;
    gboolean has_races; /* which decide who gets what work, and so the sizes that vary */
    ClewGrid grid;
    ClewFlatMap families; /* by site */
    ClewFlatMap sizes;    /* by term, rank and peer: an index into `usual_sizes` */
    GArray *usual_sizes;
    gboolean is_learning;
    GPtrArray *lists; /* by phase and rank, once made */
} ClewExpecter;

/* The ClewGrid that the run's ranks may lie on, the likeliest first. There is at least one. */
GArray *clew_list_likely_grids(const ClewModel *model, const ClewHistory *history);

void clew_expecter_init(ClewExpecter *expecter, const ClewModel *model, const ClewHistory *history,
                        const ClewGrid *grid, gboolean is_own);
void clew_expecter_clear(ClewExpecter *expecter);

/* ClewExpected in any round of a phase that is not free. The expecter owns the array. */
GArray *clew_expect_by_rule(ClewExpecter *expecter, guint32 letter, guint32 pid);

/* Sets `list` to what the modelled run did in one share. */
void clew_expect_by_example(const ClewExpecter *expecter, const ClewPhase *phase,
                            const ClewShare *share, GArray *list);

ClewExpected clew_expect_term(const ClewExpecter *expecter, const ClewTerm *term, guint32 pid,
                              guint32 peer);
gboolean clew_expecter_allows_peer(const ClewExpecter *expecter, const ClewTerm *term, guint32 pid,
                                   guint32 peer);

/* With other ranks, sizes change. A first walk learns what is usual for each term and rank. */
void clew_expecter_learn_size(ClewExpecter *expecter, const ClewTerm *term, guint32 pid,
                              const ClewDeed *deed);
gint64 clew_expected_size(const ClewExpecter *expecter, const ClewExpected *expected, guint32 pid,
                          guint32 peer);

/* Whether the site is known to be in some other part of the program than the phase, if any. */
gboolean clew_site_is_foreign(const ClewExpecter *expecter, const ClewPhase *phase, ClewQuark site);

/* Whether the modelled run has an event of that type and op. */
gboolean clew_model_knows(const ClewModel *model, const ClewDeed *deed);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewExpecter, clew_expecter_clear)
