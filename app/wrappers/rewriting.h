/* The source stages. Each source is copied with its loops marked, preprocessed, and given to
 * opari2. The compiler gets the last copy, which keeps the original's name and lines. */
#pragma once

#include "wrapper.h"

typedef struct {
    GStrv words;    /* that compile the copies; NULL if no source needs one */
    char *messages; /* what the stages have said */
    char *folder;
    gboolean keeps_folder;
} ClewRewriting;

/* Whether a stage may have work. It warns of loops that cannot be marked. */
gboolean clew_wants_rewriting(const ClewWrapper *wrapper);

/* Fails if a program that the stages need is missing. */
gboolean clew_can_rewrite(const ClewWrapper *wrapper, GError **error);

/* Returns the status of the stage that failed, or 0. */
int clew_rewrite_sources(const ClewWrapper *wrapper, ClewRewriting *rewriting);
void clew_rewriting_clear(ClewRewriting *rewriting);

/* Diagnostics and dependencies are to be those of the original, so that is checked by itself. */
int clew_check_originals(const ClewWrapper *wrapper);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewRewriting, clew_rewriting_clear)
