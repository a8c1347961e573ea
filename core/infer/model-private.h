/* The steps that make a model. */
#pragma once

#include "infer/model.h"

/* Cuts the run into rounds, and sorts those into phases. Sets `rounds`, `string` and `phases`. */
gboolean clew_model_find_phases(ClewModel *model, const ClewProgress *progress, GError **error);

/* Equal for equal sorts of event on equal ranks, in any order. */
guint64 clew_model_hash_share(const ClewModel *model, const ClewShare *share, gboolean with_peers);
guint64 clew_model_hash_round(const ClewModel *model, guint32 number, gboolean with_peers);

ClewPhase *clew_phase_new(void);
void clew_phase_free(ClewPhase *phase);

/* The shares that the phase's rules should hold for, by rank, and so its typical ones. */
GArray *clew_phase_sample(const ClewModel *model, ClewPhase *phase);

/* These two give a phase its terms. The first returns FALSE if it would take too many. */
gboolean clew_phase_find_blocks(const ClewModel *model, ClewPhase *phase, const GArray *sample);
gboolean clew_phase_find_habits(const ClewModel *model, ClewPhase *phase, const GArray *sample);

/* The distinct ClewLink, by rank, of the messages in the sample whose sort has its bit in `sorts`.
 */
GArray *clew_sample_links(const ClewModel *model, const GArray *sample, const guint64 *sorts);

ClewTerm clew_term_of(const ClewModel *model, ClewEvent example);

/* Finds the rules for a term's size, root and tag from its events. `ends` has the number of those
 * up to the end of each round, or is NULL in a free phase. */
void clew_term_fit_values(const ClewModel *model, ClewTerm *term, const GArray *events,
                          const GArray *ends);

/* For a phase whose rules are known. */
gboolean clew_phase_is_repeatable(const ClewModel *model, const ClewPhase *phase);
