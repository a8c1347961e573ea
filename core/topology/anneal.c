#include "topology/anneal.h"

#include <math.h>

/* One move in this many is a leap, which can carry a point past others to a better place. */
enum { MOVES_PER_LEAP = 16 };

#define WANTED_ACCEPTANCE 0.35

ClewAnnealer *clew_annealer_new(guint32 n, GRand *rand) {
    ClewAnnealer *annealer = g_new(ClewAnnealer, 1);
    *annealer = (ClewAnnealer){n,
                               g_new0(float, (gsize)n *n),
                               g_new0(float, (gsize)n *n),
                               g_new0(float, n),
                               g_new0(float, n),
                               rand,
                               1};
    return annealer;
}

void clew_annealer_free(ClewAnnealer *annealer) {
    g_free(annealer->wanted);
    g_free(annealer->weights);
    g_free(annealer->x);
    g_free(annealer->y);
    g_free(annealer);
}

void clew_annealer_want(ClewAnnealer *annealer, guint32 a, guint32 b, double distance) {
    if (isnan(distance) || a == b)
        return;
    annealer->wanted[(gsize)a * annealer->n + b] = (float)distance;
    annealer->weights[(gsize)a * annealer->n + b] = 1;
}

double clew_annealer_size(const ClewAnnealer *annealer) {
    double squares = 0;
    double count = 0;
    for (gsize i = 0; i < (gsize)annealer->n * annealer->n; i++) {
        squares += (double)annealer->wanted[i] * (double)annealer->wanted[i];
        count += (double)annealer->weights[i];
    }
    return count > 0 ? sqrt(squares / count) : 0;
}

/* The energy of one point's pairs, if it stood at x, y. */
static float energy_at(const ClewAnnealer *annealer, guint32 point, float x, float y) {
    const float *wanted = annealer->wanted + (gsize)point * annealer->n;
    const float *weights = annealer->weights + (gsize)point * annealer->n;
    const float *xs = annealer->x;
    const float *ys = annealer->y;
    gsize n = annealer->n;
    float energy = 0;
#pragma omp simd reduction(+ : energy)
    for (gsize i = 0; i < n; i++) {
        float miss = sqrtf((xs[i] - x) * (xs[i] - x) + (ys[i] - y) * (ys[i] - y)) - wanted[i];
        energy += weights[i] * miss * miss;
    }
    return energy;
}

static float jitter(const ClewAnnealer *annealer, double reach) {
    return (float)g_rand_double_range(annealer->rand, -reach, reach);
}

/* A leap lands at the wanted distance from some other point. */
static void propose(const ClewAnnealer *annealer, guint32 point, gboolean leaps, float *x,
                    float *y) {
    if (!leaps) {
        *x = annealer->x[point] + jitter(annealer, annealer->reach);
        *y = annealer->y[point] + jitter(annealer, annealer->reach);
        return;
    }
    guint32 other = (guint32)g_rand_int_range(annealer->rand, 0, (gint32)annealer->n);
    float angle = jitter(annealer, G_PI);
    float radius = annealer->wanted[(gsize)point * annealer->n + other];
    *x = annealer->x[other] + radius * cosf(angle);
    *y = annealer->y[other] + radius * sinf(angle);
}

void clew_annealer_sweep(ClewAnnealer *annealer, double temperature) {
    guint32 accepted = 0;
    for (guint32 point = 0; point < annealer->n; point++) {
        float x;
        float y;
        propose(annealer, point, g_rand_int(annealer->rand) % MOVES_PER_LEAP == 0, &x, &y);
        double rise = (double)(energy_at(annealer, point, x, y) -
                               energy_at(annealer, point, annealer->x[point], annealer->y[point]));
        if (rise < 0 || (rise > 0 && g_rand_double(annealer->rand) < exp(-rise / temperature))) {
            annealer->x[point] = x;
            annealer->y[point] = y;
            accepted++;
        }
    }
    annealer->reach *= accepted > WANTED_ACCEPTANCE * annealer->n ? 1.05 : 0.95;
    annealer->reach = CLAMP(annealer->reach, 1e-9, 2);
}

void clew_annealer_settle(ClewAnnealer *annealer) {
    gsize n = annealer->n;
    for (gsize point = 0; point < n; point++) {
        const float *wanted = annealer->wanted + point * n;
        const float *weights = annealer->weights + point * n;
        float pull_x = 0;
        float pull_y = 0;
        float count = 0;
#pragma omp simd reduction(+ : pull_x, pull_y, count)
        for (gsize i = 0; i < n; i++) {
            float dx = annealer->x[i] - annealer->x[point];
            float dy = annealer->y[i] - annealer->y[point];
            float share = weights[i] - wanted[i] / (sqrtf(dx * dx + dy * dy) + 1e-20F);
            pull_x += share * dx;
            pull_y += share * dy;
            count += weights[i];
        }
        annealer->x[point] += pull_x / fmaxf(count, 1);
        annealer->y[point] += pull_y / fmaxf(count, 1);
    }
}

double clew_annealer_stress(const ClewAnnealer *annealer) {
    double energy = 0;
    double squares = 0;
    for (guint32 point = 0; point < annealer->n; point++) {
        energy += (double)energy_at(annealer, point, annealer->x[point], annealer->y[point]);
        for (gsize i = (gsize)point * annealer->n; i < (gsize)(point + 1) * annealer->n; i++)
            squares += (double)(annealer->wanted[i] * annealer->wanted[i]);
    }
    return squares > 0 ? sqrt(energy / squares) : 0;
}
