/* Puts lapses into words. */
#pragma once

#include "infer/walk.h"

typedef struct ClewWording ClewWording;

/* The walk must outlive it. */
ClewWording *clew_wording_new(const ClewWalk *walk);
void clew_wording_free(ClewWording *wording);

ClewDiagnostic *clew_put_into_words(const ClewWording *wording, const ClewLapse *lapse);

/* Only the departure's `iterations`, `overall` and `phase`. */
void clew_put_iteration(const ClewWording *wording, const ClewLapse *lapse,
                        ClewDiagnostic *departure);

/* Where all ranks together leave the path of the modelled run, by ways that its model allows. NULL
 * if they do not. */
ClewDiagnostic *clew_describe_other_count(const ClewWording *wording);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewWording, clew_wording_free)
