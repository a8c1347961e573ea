/* A halo exchange on a periodic 3-D grid, with each exchange inside a measured frame.
 * A frame's clock starts after a barrier and stops after another, so it holds the exchange and the
 * wait for the slowest rank. The frames go to a profile, and under `clew record` to the bundle. */
#include "clew.h"
#include "halo-report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define USAGE                                                                                      \
    "usage: halo [--nx N] [--ny N] [--nz N] [--halo WIDTH] [--iters N] [--warmup N] [--full]\n"    \
    "            [--output PROFILE.json]\n"

enum { LARGEST_NUMBER = 10000000 };

typedef struct {
    int size[3]; /* 0 for the same as x */
    int halo;
    int iters;
    int warmup;
    bool full;
    bool wants_help;
    const char *output;
} Options;

static bool read_number(const char *text, int least, int *number) {
    char *rest;
    long value = strtol(text, &rest, 10);
    *number = (int)value;
    return rest != text && !*rest && value >= least && value <= LARGEST_NUMBER;
}

static bool read_value(Options *options, const char *name, const char *value) {
    const struct {
        const char *name;
        int *number;
        int least;
    } numbers[] = {
        {"--nx", &options->size[0], 1},  {"--ny", &options->size[1], 1},
        {"--nz", &options->size[2], 1},  {"--halo", &options->halo, 1},
        {"--iters", &options->iters, 1}, {"--warmup", &options->warmup, 0},
    };
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (strcmp(name, numbers[i].name) == 0)
            return read_number(value, numbers[i].least, numbers[i].number);
    options->output = value;
    return strcmp(name, "--output") == 0;
}

/* Returns the option that is wrong, or NULL. */
static const char *read_options(Options *options, char **words) {
    *options = (Options){{32}, .halo = 1, .iters = 10, .warmup = 2, .output = "halo_profile.json"};
    for (; *words; words++) {
        char *name = *words;
        char *equals = strchr(name, '=');
        if (equals)
            *equals = '\0';
        if (!equals && strcmp(name, "--full") == 0)
            options->full = true;
        else if (strcmp(name, "--help") == 0)
            options->wants_help = true;
        else if ((!equals && !*++words) || !read_value(options, name, equals ? equals + 1 : *words))
            return name;
    }
    for (int axis = 1; axis < 3; axis++)
        if (!options->size[axis])
            options->size[axis] = options->size[0];
    return NULL;
}

/* Returns the seconds that it took. */
static double exchange(Grid *grid, bool full) {
    clew_event("exchange", CLEW_INT("nx", grid->owned[0]), CLEW_INT("ny", grid->owned[1]),
               CLEW_INT("nz", grid->owned[2]), CLEW_INT("halo", grid->halo), CLEW_INT("full", full),
               CLEW_INT("cell_bytes", sizeof *grid->cells));
    clew_region_begin("communication");
    double start = MPI_Wtime();
    grid_exchange(grid);
    double seconds = MPI_Wtime() - start;
    clew_region_end();
    return seconds;
}

static Timing measure_step(Grid *grid, bool full, int step) {
    Timing timing;
    MPI_Barrier(MPI_COMM_WORLD);
    clew_frame_begin(step);
    double start = MPI_Wtime();
    timing.communication = exchange(grid, full);
    MPI_Barrier(MPI_COMM_WORLD);
    timing.wall = MPI_Wtime() - start;
    clew_frame_scalar("wall_step", timing.wall); /* so that the bundle and the profile agree */
    clew_frame_end();
    return timing;
}

static bool verify_ghosts(const Grid *grid, bool full, int rank) {
    long long own = grid_count_wrong_ghosts(grid, full);
    long long n_wrong;
    MPI_Allreduce(&own, &n_wrong, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (own > 0)
        fprintf(stderr, "halo: %lld ghost values are wrong on rank %d\n", own, rank);
    if (rank == 0 && n_wrong == 0)
        puts("ghost values verified");
    return n_wrong == 0;
}

static bool run(Grid *grid, const Options *options, int rank) {
    if (rank == 0)
        printf("grid %d x %d x %d on %d x %d x %d ranks, halo %d, %s\n", grid->size[0],
               grid->size[1], grid->size[2], grid->ranks[0], grid->ranks[1], grid->ranks[2],
               grid->halo, options->full ? "faces, edges and corners" : "faces only");
    grid_fill(grid, options->full);
    bool is_fine = report_placement(grid, "halo_placement.txt");
    Timing *timings = allocate(options->iters, sizeof *timings);
    for (int i = 0; i < options->warmup; i++)
        exchange(grid, options->full);
    for (int step = 0; step < options->iters; step++)
        timings[step] = measure_step(grid, options->full, step);
    is_fine &= verify_ghosts(grid, options->full, rank);
    is_fine &= report_frames(timings, options->iters, options->output);
    free(timings);
    grid_free(grid);
    return is_fine;
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    Options options;
    Grid grid;
    const char *bad_option = read_options(&options, argv + 1);
    const char *obstacle = bad_option ? NULL : grid_divide(&grid, options.size, options.halo);
    int status = 2;
    if (!bad_option && !obstacle && !options.wants_help)
        status = run(&grid, &options, rank) ? 0 : 1;
    else if (options.wants_help)
        status = rank == 0 && fputs(USAGE, stdout) < 0;
    else if (rank == 0 && bad_option)
        fprintf(stderr, "halo: %s is unknown, or lacks a value that it takes\n" USAGE, bad_option);
    else if (rank == 0)
        fprintf(stderr, "halo: %s\n", obstacle);
    MPI_Finalize();
    return status;
}
