#include "halo-report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char host[MPI_MAX_PROCESSOR_NAME];
    int place[3];
    int owned[3];
    int faces[6]; /* the rank behind each */
    long long face_ghosts;
    long long full_ghosts;
} Placement;

/* Returns the parts of all ranks on rank 0, and NULL elsewhere. */
static void *gather(const void *own, int size, int *n_ranks) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, n_ranks);
    void *all = rank == 0 ? allocate(*n_ranks, (size_t)size) : NULL;
    MPI_Gather(own, size, MPI_BYTE, all, size, MPI_BYTE, 0, MPI_COMM_WORLD);
    return all;
}

static bool finish_file(FILE *file, const char *path) {
    bool is_whole = file && !ferror(file);
    if (file && fclose(file) == 0 && is_whole)
        return true;
    fprintf(stderr, "halo: cannot write %s: %s\n", path, strerror(errno));
    return false;
}

static Placement describe_rank(const Grid *grid) {
    Placement own = {.face_ghosts = grid_face_ghosts(grid), .full_ghosts = grid_full_ghosts(grid)};
    MPI_Get_processor_name(own.host, &(int){0});
    memcpy(own.place, grid->place, sizeof own.place);
    memcpy(own.owned, grid->owned, sizeof own.owned);
    int n_faces = 0;
    for (int i = 0; i < grid->n_directions; i++) {
        const int *side = grid->directions[i].side;
        if (abs(side[0]) + abs(side[1]) + abs(side[2]) == 1)
            own.faces[n_faces++] = grid->directions[i].destination;
    }
    return own;
}

bool report_placement(const Grid *grid, const char *path) {
    Placement own = describe_rank(grid);
    int n_ranks;
    Placement *all = gather(&own, sizeof own, &n_ranks);
    if (!all)
        return true;
    for (int rank = 0; rank < n_ranks; rank++)
        printf("rank %d: local %d x %d x %d, face ghosts %lld, full ghosts %lld\n", rank,
               all[rank].owned[0], all[rank].owned[1], all[rank].owned[2], all[rank].face_ghosts,
               all[rank].full_ghosts);
    FILE *file = fopen(path, "w");
    if (file)
        fputs("rank host gpu rx ry rz offnode_faces\n", file);
    for (int rank = 0; file && rank < n_ranks; rank++) {
        const Placement *one = &all[rank];
        int n_off_node = 0;
        for (int face = 0; face < 6; face++)
            n_off_node += strcmp(all[one->faces[face]].host, one->host) != 0;
        fprintf(file, "%d %s -1 %d %d %d %d\n", rank, one->host, one->place[0], one->place[1],
                one->place[2], n_off_node);
    }
    bool is_written = finish_file(file, path);
    free(all);
    return is_written;
}

/* Memory is not measured, which the format says with zeros. */
static void write_profile(FILE *file, const Timing *timings, int n_ranks, int n_steps) {
    fprintf(file,
            "{\n  \"schema_version\": 2,\n  \"n_mpi_ranks\": %d,\n  \"total_frames\": %lld,\n"
            "  \"frame_metric_names\": [\"step\", \"mpi_rank\", \"wall_step\", \"rss_bytes\", "
            "\"model_heap_bytes\", \"heap_secondary_bytes\"],\n"
            "  \"region_paths\": [\"communication\"],\n  \"ranks\": [",
            n_ranks, (long long)n_ranks * n_steps);
    for (int rank = 0; rank < n_ranks; rank++) {
        fprintf(file, "%s\n    {\"mpi_rank\": %d, \"n_frames\": %d, \"frames\": [", rank ? "," : "",
                rank, n_steps);
        for (int step = 0; step < n_steps; step++, timings++)
            fprintf(file,
                    "%s\n      {\"scalars\": [%d, %d, %.17g, 0, 0, 0], \"regions\": "
                    "{\"communication\": {\"inclusive\": %.17g, \"exclusive\": %.17g}}}",
                    step ? "," : "", step, rank, timings->wall, timings->communication,
                    timings->communication);
        fputs("\n    ]}", file);
    }
    fputs("\n  ]\n}\n", file);
}

bool report_frames(const Timing *timings, int n_steps, const char *path) {
    int n_ranks;
    Timing *all = gather(timings, n_steps * (int)sizeof *timings, &n_ranks);
    if (!all)
        return true;
    FILE *file = fopen(path, "w");
    if (file)
        write_profile(file, all, n_ranks, n_steps);
    bool is_written = finish_file(file, path);
    if (is_written)
        printf("%lld frames in %s\n", (long long)n_ranks * n_steps, path);
    free(all);
    return is_written;
}
