/* Times inference beside the first open, on tables of 10 million events. */
#include "base/containers/hash.h"
#include "formats/formats.h"
#include "infer/infer.h"

#include <glib/gstdio.h>
#include <stdio.h>

enum { N_EVENTS = 10000000, SIDE = 8, LARGEST_RATIO = 2 };

/* Pairs the ranks, a power of two of them, in another way for each key. */
static int partner_of(int pid, int key, int n_ranks) {
    guint64 hash = clew_hash_mix(0, (guint64)key);
    int shift = (int)(hash >> 32) & (n_ranks - 1);
    int mask = ((int)hash & (n_ranks - 1)) | 1;
    return ((((pid + shift) & (n_ranks - 1)) ^ mask) - shift) & (n_ranks - 1);
}

/* Each writes the iterations of one rank. */

static void write_halo(FILE *file, int pid, int n_ranks) {
    for (int i = 0; i < N_EVENTS / n_ranks * 2 / 23; i++) {
        for (int k = 0; k < 12; k++) {
            int stride = k % 6 < 2 ? 1 : k % 6 < 4 ? SIDE : SIDE * SIDE;
            int step = k % 2 ? 1 : -1;
            int place = pid / stride % SIDE + step;
            if (place >= 0 && place < SIDE)
                fprintf(file, "%d,%c,%d,%d,%d,\n", pid, "WR"[k / 6], pid + step * stride,
                        (k % 6) ^ (k / 6), 64 + 8 * (i % 7));
        }
        fprintf(file, "%d,C,,,8,allreduce\n", pid);
    }
}

static void write_token_ring(FILE *file, int pid, int n_ranks) {
    for (int i = 0; i < N_EVENTS / n_ranks; i++) {
        gboolean writes = (i % 2 == 0) == (pid == 0);
        fprintf(file, "%d,%c,%d,1,8,\n", pid, writes ? 'W' : 'R',
                (pid + (writes ? 1 : n_ranks - 1)) % n_ranks);
    }
}

/* The results come in a scrambled order. */
static void write_farm(FILE *file, int pid, int n_ranks) {
    if (pid > 0)
        fprintf(file, "%d,R,0,1,64,\n", pid);
    for (int worker = 1; pid == 0 && worker < n_ranks; worker++)
        fprintf(file, "0,W,%d,1,64,\n", worker);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < N_EVENTS / 4; i++) {
        int worker = g_rand_int_range(random, 1, n_ranks);
        if (pid == 0)
            fprintf(file, "0,R,%d,2,512,\n0,W,%d,1,64,\n", worker, worker);
        else if (pid == worker)
            fprintf(file, "%d,W,0,2,512,\n%d,R,0,1,64,\n", pid, pid);
    }
}

/* An unstructured mesh: no formula gives the neighbours, but they are the same in every step. */
static void write_mesh(FILE *file, int pid, int n_ranks) {
    enum { N_NEIGHBOURS = 4 };
    for (int i = 0; i < N_EVENTS / n_ranks / (2 * N_NEIGHBOURS + 1); i++) {
        for (int k = 0; k < 2 * N_NEIGHBOURS; k++)
            fprintf(file, "%d,%c,%d,0,64,\n", pid, "WR"[k / N_NEIGHBOURS],
                    partner_of(pid, k % N_NEIGHBOURS, n_ranks));
        fprintf(file, "%d,C,,,8,allreduce\n", pid);
    }
}

/* In each step, a rank trades work with another that it picks at random. */
static void write_stealing(FILE *file, int pid, int n_ranks) {
    for (int i = 0; i < N_EVENTS / n_ranks / 2; i++)
        fprintf(file, "%d,W,%d,0,64,\n%d,R,%d,0,64,\n", pid, partner_of(pid, i, n_ranks), pid,
                partner_of(pid, i, n_ranks));
}

static gboolean measure(const char *name, void (*write)(FILE *, int, int), int n_ranks) {
    g_autofree char *path = NULL;
    g_autoptr(GError) error = NULL;
    FILE *file = fdopen(g_file_open_tmp("clew-XXXXXX.csv", &path, &error), "w");
    g_assert_no_error(error);
    fputs("pid,type,peer,tag,bytes,name\n", file);
    for (int pid = 0; pid < n_ranks; pid++)
        write(file, pid, n_ranks);
    fclose(file);
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(ClewHistory) history = clew_history_open(path, NULL, &error);
    double opening = g_timer_elapsed(timer, NULL);
    g_unlink(path);
    g_assert_no_error(error);
    g_timer_start(timer);
    g_autoptr(ClewInference) inference = clew_infer(history, NULL, NULL);
    double inferring = g_timer_elapsed(timer, NULL);
    g_assert_null(strstr(inference->script, "irregular"));
    printf("%-20s %4d ranks, %u events: open %.2f s, infer %.2f s, %.1f times as long\n", name,
           n_ranks, history->n_events, opening, inferring, inferring / opening);
    return inferring <= LARGEST_RATIO * opening;
}

int main(void) {
    gboolean is_fast = measure("3-D halo", write_halo, SIDE * SIDE * SIDE);
    is_fast &= measure("token ring", write_token_ring, 16);
    is_fast &= measure("master and workers", write_farm, 16);
    for (int n_ranks = 512; n_ranks <= 8192; n_ranks *= 16) {
        is_fast &= measure("unstructured mesh", write_mesh, n_ranks);
        is_fast &= measure("work stealing", write_stealing, n_ranks);
    }
    return is_fast ? 0 : 1;
}
