/* What is left of a chain once it has taken some events (a Brzozowski derivative). Equal residues
 * have equal numbers. They know nothing of preference or labels, only what can still match. */
#pragma once

#include "match/views.h"

enum { CLEW_DEAD_RESIDUE = 0 };

typedef struct ClewResidues ClewResidues;

ClewResidues *clew_residues_new(ClewViews *views);
void clew_residues_free(ClewResidues *residues);

/* The whole of a chain without @ or filters. With `labels_change`, guards and counts that read
 * labels accept anything; that and <: :> set `generous`. Does nothing more once `error` is set. */
guint32 clew_residue_of(ClewResidues *residues, const ClewPattern *pattern, gboolean labels_change,
                        gboolean *generous, GError **error);
guint32 clew_residue_after(ClewResidues *residues, guint32 residue, ClewEvent event,
                           GError **error);
gboolean clew_residue_may_end(const ClewResidues *residues, guint32 residue);

/* Adds the event patterns that it could take next. */
void clew_residue_add_wanted(const ClewResidues *residues, guint32 residue, GPtrArray *wanted);
