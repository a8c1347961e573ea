/* Simulated annealing of points in the plane towards wanted distances. A move costs one pass over
 * one row. Distances are floats near 1, for the vector units. */
#pragma once

#include <glib.h>

typedef struct {
    guint32 n;
    float *wanted;  /* n by n */
    float *weights; /* 1, or 0 for a missing pair */
    float *x;
    float *y;
    GRand *rand;
    double reach; /* of a usual move */
} ClewAnnealer;

ClewAnnealer *clew_annealer_new(guint32 n, GRand *rand);
void clew_annealer_free(ClewAnnealer *annealer);

/* NaN leaves the pair out. */
void clew_annealer_want(ClewAnnealer *annealer, guint32 a, guint32 b, double distance);

/* The root mean square of the wanted distances. */
double clew_annealer_size(const ClewAnnealer *annealer);

/* Offers each point one random move, and takes it by Metropolis's rule. */
void clew_annealer_sweep(ClewAnnealer *annealer, double temperature);

/* Moves each point to where the others pull it. This never raises the energy. */
void clew_annealer_settle(ClewAnnealer *annealer);

/* sqrt(sum (drawn - wanted)² / sum wanted²) over the pairs. */
double clew_annealer_stress(const ClewAnnealer *annealer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewAnnealer, clew_annealer_free)
