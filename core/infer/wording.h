/* Puts lapses into words. */
#pragma once

#include "infer/walk.h"

typedef struct ClewWording ClewWording;

/* The walk must outlive it. */
ClewWording *clew_wording_new(const ClewWalk *walk);
void clew_wording_free(ClewWording *wording);

ClewDeparture *clew_put_into_words(const ClewWording *wording, const ClewLapse *lapse);

/* "iteration 41", "the set-up". */
char *clew_describe_spot(const ClewWording *wording, ClewSpot spot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewWording, clew_wording_free)
