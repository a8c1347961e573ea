/* What a model expects of one rank in one round of a run, which need not be its own. */
#pragma once

#include "infer/compare/lapse.h"

typedef struct {
    const ClewModel *model;
    const ClewSpelling *spelling; /* of the run */
    gboolean is_own;
    gboolean has_same_ranks;
    gboolean has_symptom; /* the run has; see clew_has_symptom() */
    ClewGrid grid;
    guint32 *twins;     /* by the run's symbol: the model's, or CLEW_NONE */
    guint64 *used;      /* by the model's symbol: whether the run has it */
    ClewFlatMap shifts; /* of the round at hand; see clew_expecter_vote() */
    GArray *votes;
} ClewExpecter;

/* A round of the model. With `is_exact` it is expected as it was, and else as its phase's rules
 * have it. */
typedef struct {
    guint32 round;
    gboolean is_exact;
} ClewGuide;

/* The ClewGrid that the run's ranks may lie on, the likeliest first. There is at least one. */
GArray *clew_list_likely_grids(const ClewModel *model, const ClewSpelling *spelling);

void clew_expecter_init(ClewExpecter *expecter, const ClewModel *model,
                        const ClewSpelling *spelling, const ClewGrid *grid);
void clew_expecter_clear(ClewExpecter *expecter);

/* Whether the model can list the events of that round, and not just say what they may be. */
gboolean clew_can_list(const ClewExpecter *expecter, ClewGuide guide);

/* Lets the ranks, which stand at `at`, say how far the values that shift have done so. */
void clew_expecter_vote(ClewExpecter *expecter, ClewGuide guide, const guint32 *at);

/* These add ClewExpected. The second takes positions of the modelled run. */
void clew_expect_round(const ClewExpecter *expecter, ClewGuide guide, guint32 pid, GArray *list);
void clew_expect_exactly(const ClewExpecter *expecter, guint32 from, guint32 to, GArray *list);

ClewExpected clew_expect_term(const ClewTerm *term);

/* The gravest way in which an event differs, apart from its symbol; or CLEW_NO_DIFFERENCE. */
ClewDiagnosticKind clew_difference(const ClewExpecter *expecter, ClewExpected *expected,
                                   guint32 pid, const ClewEventKey *found);

static inline guint32 clew_twin_at(const ClewExpecter *expecter, guint32 position) {
    return expecter->twins[clew_channel_at(expecter->spelling, position)->symbol];
}

static inline guint32 clew_letter_of(const ClewModel *model, guint32 round) {
    return clew_ids_get(model->string, round);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewExpecter, clew_expecter_clear)
