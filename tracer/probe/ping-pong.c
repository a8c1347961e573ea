/* Times one pair of ranks. */
#include "probe.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>

enum {
    LARGE_BYTES = 1 << 20,
    SPINS_BEFORE_YIELD = 200,
    REST_NANOSECONDS = 500000,
    MOST_SAMPLES = 41
};

typedef struct {
    int bytes;
    int n_warm_ups;
    int n_samples;
    int trips_a_sample; /* enough that the clock's own cost does not count */
} Series;

static const Series small_messages = {8, 20, MOST_SAMPLES, 5};
static const Series large_messages = {LARGE_BYTES, 2, 7, 1};

static char buffer[LARGE_BYTES];

/* Two ranks that share a core would otherwise each spin away a whole time slice. */
static void finish(MPI_Request *request, bool sleeps) {
    int done = 0;
    for (int spins = 1; MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;
         spins++) {
        if (spins % SPINS_BEFORE_YIELD != 0)
            continue;
        spins = 0;
        if (sleeps)
            nanosleep(&(struct timespec){0, REST_NANOSECONDS}, NULL);
        else
            sched_yield();
    }
}

void rest_until_all_arrive(void) {
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    finish(&request, true);
}

static void round_trip(int rank, int other, int bytes) {
    for (int leg = 0; leg < 2; leg++) {
        MPI_Request request;
        if ((leg == 0) == (rank < other))
            MPI_Isend(buffer, bytes, MPI_BYTE, other, 0, MPI_COMM_WORLD, &request);
        else
            MPI_Irecv(buffer, bytes, MPI_BYTE, other, 0, MPI_COMM_WORLD, &request);
        finish(&request, false);
    }
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

enum { LOWER, MEDIAN, UPPER, N_QUARTILES };

/* Gives the quartiles of the time one way. */
static void time_series(int rank, int other, const Series *series, double quartiles[N_QUARTILES]) {
    double samples[MOST_SAMPLES];
    for (int i = 0; i < series->n_warm_ups; i++)
        round_trip(rank, other, series->bytes);
    for (int i = 0; i < series->n_samples; i++) {
        double start = MPI_Wtime();
        for (int trip = 0; trip < series->trips_a_sample; trip++)
            round_trip(rank, other, series->bytes);
        samples[i] = (MPI_Wtime() - start) / (2 * series->trips_a_sample);
    }
    qsort(samples, (size_t)series->n_samples, sizeof *samples, compare_doubles);
    for (int i = 0; i < N_QUARTILES; i++)
        quartiles[i] = samples[series->n_samples * (i + 1) / 4];
}

void measure_pair(int rank, int other, double figures[N_FIGURES]) {
    double times[N_QUARTILES];
    time_series(rank, other, &small_messages, times);
    figures[LATENCY] = times[MEDIAN];
    figures[LATENCY_SPREAD] = times[UPPER] - times[LOWER];
    time_series(rank, other, &large_messages, times);
    figures[BANDWIDTH] = LARGE_BYTES / times[MEDIAN];
    figures[BANDWIDTH_SPREAD] = LARGE_BYTES / times[LOWER] - LARGE_BYTES / times[UPPER];
}
