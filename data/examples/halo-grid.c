#include "halo-grid.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNSET (-1.0)

#define FOREACH_CELL(at, box)                                                                      \
    for ((at)[2] = (box).low[2]; (at)[2] < (box).high[2]; (at)[2]++)                               \
        for ((at)[1] = (box).low[1]; (at)[1] < (box).high[1]; (at)[1]++)                           \
            for ((at)[0] = (box).low[0]; (at)[0] < (box).high[0]; (at)[0]++)

void *allocate(long long count, size_t size) {
    void *memory = calloc(count > 0 ? (size_t)count : 1, size);
    if (memory)
        return memory;
    fputs("halo: out of memory\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

/* Of the ways to arrange the ranks that leave no block thinner than the halo, takes the one with
 * the least surface. */
static bool arrange_ranks(Grid *grid, int n_ranks) {
    double least = 0;
    for (int x = n_ranks; x > 0; x--) {
        for (int y = n_ranks % x ? 0 : n_ranks / x; y > 0; y--) {
            int ranks[3] = {x, y, n_ranks / x / y};
            bool fits = x * y * ranks[2] == n_ranks;
            double surface = 0;
            for (int axis = 0; axis < 3; axis++) {
                fits = fits && grid->size[axis] / ranks[axis] >= grid->halo;
                surface += (double)ranks[axis] / grid->size[axis];
            }
            if (!fits || (least > 0 && surface >= least * (1 - 1e-12)))
                continue;
            least = surface;
            for (int axis = 0; axis < 3; axis++)
                grid->ranks[axis] = ranks[axis];
        }
    }
    return least > 0;
}

const char *grid_divide(Grid *grid, const int size[3], int halo) {
    int rank;
    int n_ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &n_ranks);
    *grid = (Grid){{size[0], size[1], size[2]}, .halo = halo};
    if (!arrange_ranks(grid, n_ranks))
        return "on this many ranks, some block would be thinner than the halo";
    double most_cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        long long n = grid->ranks[axis];
        int place = grid->place[axis] = rank % grid->ranks[axis];
        rank /= grid->ranks[axis];
        grid->start[axis] = (int)(size[axis] * (long long)place / n);
        grid->owned[axis] = (int)(size[axis] * (place + 1LL) / n) - grid->start[axis];
        most_cells *= (double)size[axis] / (double)n + 1 + 2.0 * halo;
    }
    return most_cells > INT_MAX ? "a rank's block would have over 2^31 cells" : NULL;
}

/* The block is 0 to `owned` on each axis, and the halo lies around that. */
static double *cell(const Grid *grid, const int at[3]) {
    long long index = 0;
    for (int axis = 2; axis >= 0; axis--)
        index = index * (grid->owned[axis] + 2 * grid->halo) + at[axis] + grid->halo;
    return &grid->cells[index];
}

/* A cell's number in the whole field. */
static double value_at(const Grid *grid, const int at[3]) {
    double value = 0;
    for (int axis = 2; axis >= 0; axis--)
        value = value * grid->size[axis] +
                (grid->start[axis] + at[axis] + grid->size[axis]) % grid->size[axis];
    return value;
}

static Box box_with_halo(const Grid *grid) {
    int h = grid->halo;
    return (Box){{-h, -h, -h}, {grid->owned[0] + h, grid->owned[1] + h, grid->owned[2] + h}};
}

static long long volume(Box box) {
    return (long long)(box.high[0] - box.low[0]) * (box.high[1] - box.low[1]) *
           (box.high[2] - box.low[2]);
}

/* 0 within the block, 1 on a face, 2 on an edge and 3 in a corner. */
static int axes_outside(const Grid *grid, const int at[3]) {
    int n = 0;
    for (int axis = 0; axis < 3; axis++)
        n += at[axis] < 0 || at[axis] >= grid->owned[axis];
    return n;
}

static int neighbour(const Grid *grid, const int side[3], int sign) {
    int rank = 0;
    for (int axis = 2; axis >= 0; axis--) {
        int n = grid->ranks[axis];
        rank = rank * n + (grid->place[axis] + sign * side[axis] + n) % n;
    }
    return rank;
}

static Direction plan_direction(const Grid *grid, const int side[3]) {
    Direction direction = {
        {side[0], side[1], side[2]}, neighbour(grid, side, 1), neighbour(grid, side, -1)};
    for (int axis = 0; axis < 3; axis++) {
        int owned = grid->owned[axis];
        int width = side[axis] ? grid->halo : owned;
        direction.sent.low[axis] = side[axis] > 0 ? owned - width : 0;
        direction.sent.high[axis] = direction.sent.low[axis] + width;
        direction.received.low[axis] = direction.sent.low[axis] - side[axis] * owned;
        direction.received.high[axis] = direction.received.low[axis] + width;
    }
    direction.count = (int)volume(direction.sent);
    direction.outgoing = allocate(direction.count, sizeof(double));
    direction.incoming = allocate(direction.count, sizeof(double));
    return direction;
}

void grid_fill(Grid *grid, bool full) {
    Box all = box_with_halo(grid);
    Box sides = {{-1, -1, -1}, {2, 2, 2}};
    int at[3];
    grid->cells = allocate(volume(all), sizeof(double));
    FOREACH_CELL (at, all)
        *cell(grid, at) = axes_outside(grid, at) ? UNSET : value_at(grid, at);
    FOREACH_CELL (at, sides) {
        int n_axes = abs(at[0]) + abs(at[1]) + abs(at[2]);
        if (n_axes == 1 || (full && n_axes > 1))
            grid->directions[grid->n_directions++] = plan_direction(grid, at);
    }
}

static void copy_box(const Grid *grid, Box box, double *buffer, bool packs) {
    int width = box.high[0] - box.low[0];
    for (int z = box.low[2]; z < box.high[2]; z++) {
        for (int y = box.low[1]; y < box.high[1]; y++, buffer += width) {
            double *row = cell(grid, (int[]){box.low[0], y, z});
            memcpy(packs ? buffer : row, packs ? row : buffer, (size_t)width * sizeof *row);
        }
    }
}

/* A neighbour may be this rank itself, or the same on two sides. The tag tells them apart. */
void grid_exchange(Grid *grid) {
    MPI_Request requests[2 * MOST_DIRECTIONS];
    MPI_Status statuses[2 * MOST_DIRECTIONS];
    int n = grid->n_directions;
    for (int i = 0; i < n; i++) {
        const Direction *way = &grid->directions[i];
        MPI_Irecv(way->incoming, way->count, MPI_DOUBLE, way->source, i, MPI_COMM_WORLD,
                  &requests[i]);
    }
    for (int i = 0; i < n; i++) {
        const Direction *way = &grid->directions[i];
        copy_box(grid, way->sent, way->outgoing, true);
        MPI_Isend(way->outgoing, way->count, MPI_DOUBLE, way->destination, i, MPI_COMM_WORLD,
                  &requests[n + i]);
    }
    MPI_Waitall(2 * n, requests, statuses);
    for (int i = 0; i < n; i++)
        copy_box(grid, grid->directions[i].received, grid->directions[i].incoming, false);
}

long long grid_count_wrong_ghosts(const Grid *grid, bool full) {
    Box all = box_with_halo(grid);
    long long n_wrong = 0;
    int at[3];
    FOREACH_CELL (at, all)
        n_wrong +=
            *cell(grid, at) != (full || axes_outside(grid, at) < 2 ? value_at(grid, at) : UNSET);
    return n_wrong;
}

void grid_free(Grid *grid) {
    for (int i = 0; i < grid->n_directions; i++) {
        free(grid->directions[i].outgoing);
        free(grid->directions[i].incoming);
    }
    free(grid->cells);
}

long long grid_face_ghosts(const Grid *grid) {
    long long x = grid->owned[0];
    long long y = grid->owned[1];
    long long z = grid->owned[2];
    return 2 * (y * z + x * z + x * y) * grid->halo;
}

long long grid_full_ghosts(const Grid *grid) {
    long long h = grid->halo;
    return grid_face_ghosts(grid) + 4 * h * h * (grid->owned[0] + grid->owned[1] + grid->owned[2]) +
           8 * h * h * h;
}
