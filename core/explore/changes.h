/* Choices that fell otherwise than in the recording, and their words. */
#pragma once

#include "explore/run.h"

typedef struct {
    ClewQuark stack;
    guint64 taken; /* labels */
    guint64 displaced;
    guint32 rank;
    ClewQuark call;
    ClewQuark site;
    const char *words; /* interned: "rank 0's receive at a.c:9 takes rank 3's message before ..." */
    ClewOption undoing; /* in the run that it was found in */
} ClewChange;

/* A choice takes `taken` and not `displaced`. */
ClewChange clew_change_between(const ClewRun *run, const ClewOption *taken,
                               const ClewOption *displaced);

/* The order in which a run took things, as a measure for others. */
typedef struct ClewPrecedent ClewPrecedent;

ClewPrecedent *clew_precedent_new(const ClewRun *run, const GArray *options);
void clew_precedent_free(ClewPrecedent *precedent);

/* ClewChange without words, by time: the choices that passed over something which the precedent
 * took sooner. What only follows from such a choice, as that the next receive gets the other
 * message, is none. */
GArray *clew_list_changes(const ClewPrecedent *precedent, const ClewRun *run,
                          const GArray *options);

gboolean clew_changes_have(const GArray *changes, const ClewChange *change);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewPrecedent, clew_precedent_free)
