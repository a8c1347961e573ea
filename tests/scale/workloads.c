#include "workloads.h"

#include <stdio.h>

static void play_halo_step(Workload workload, guint rank, guint step, DeedFunc func,
                           gpointer data) {
    guint left = (rank + workload.n_ranks - 1) % workload.n_ranks;
    guint right = (rank + 1) % workload.n_ranks;
    guint bytes = 64 + 8 * (step % 7);
    const Deed deeds[] = {{'W', left, 1, bytes},
                          {'W', right, 2, bytes},
                          {'R', right, 1, bytes},
                          {'R', left, 2, bytes},
                          {'C'}};
    for (gsize i = 0; i < G_N_ELEMENTS(deeds); i++)
        func(&deeds[i], data);
}

static void play_token_step(Workload workload, guint rank, guint step, DeedFunc func,
                            gpointer data) {
    guint tag = workload.tags_steps ? step : 1;
    const Deed deeds[] = {{'R', (rank + workload.n_ranks - 1) % workload.n_ranks, tag, 8},
                          {'W', (rank + 1) % workload.n_ranks, tag, 8}};
    gboolean sends_first = rank == 0 || workload.kind == WORKLOAD_RING;
    func(&deeds[sends_first], data);
    func(&deeds[!sends_first], data);
}

static void play_farm_step(Workload workload, guint rank, DeedFunc func, gpointer data) {
    for (guint worker = 1; rank == 0 && worker < workload.n_ranks; worker++) {
        func(&(Deed){'R', worker, 1, 8, TRUE}, data);
        func(&(Deed){'W', worker, 2, 8}, data);
    }
    if (rank != 0) {
        func(&(Deed){'W', 0, 1, 8}, data);
        func(&(Deed){'R', 0, 2, 8}, data);
    }
}

void workload_play(Workload workload, guint rank, DeedFunc func, gpointer data) {
    for (guint step = 0; step < workload.n_steps; step++) {
        if (workload.kind == WORKLOAD_HALO)
            play_halo_step(workload, rank, step, func, data);
        else if (workload.kind == WORKLOAD_TOKEN || workload.kind == WORKLOAD_RING)
            play_token_step(workload, rank, step, func, data);
        else if (workload.kind == WORKLOAD_FARM)
            play_farm_step(workload, rank, func, data);
        else
            func(&(Deed){'C'}, data);
    }
}

const char *workload_collective(Workload workload) {
    return workload.kind == WORKLOAD_ALLTOALL ? "alltoall" : "allreduce";
}

typedef struct {
    FILE *file;
    Workload workload;
    guint rank;
} Table;

static void write_row(const Deed *deed, gpointer data) {
    const Table *table = data;
    const char *wildcard = table->workload.kind != WORKLOAD_FARM ? ""
                           : deed->is_wildcard                   ? ",1"
                                                                 : ",0";
    if (deed->type == 'C')
        fprintf(table->file, "%u,C,,,,%s\n", table->rank, workload_collective(table->workload));
    else
        fprintf(table->file, "%u,%c,%u,%u,%u,%s\n", table->rank, deed->type, deed->peer, deed->tag,
                deed->bytes, wildcard);
}

void workload_write_table(Workload workload, const char *path) {
    Table table = {fopen(path, "w"), workload};
    g_assert_nonnull(table.file);
    fprintf(table.file, "pid,type,peer,tag,bytes,name%s\n",
            workload.kind == WORKLOAD_FARM ? ",wildcard" : "");
    for (; table.rank < workload.n_ranks; table.rank++)
        workload_play(workload, table.rank, write_row, &table);
    g_assert_no_errno(fclose(table.file));
}
