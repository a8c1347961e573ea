/* Carries the parcels of `clew-mpi`. MPI's own error handler ends the job if that fails. */
#include "format/courier.h"

#include <mpi.h>
#include <stdlib.h>
#include <time.h>

enum { LARGEST_MESSAGE = 1 << 30, N_QUICK_POLLS = 100, PAUSE_NANOSECONDS = 100000 };

static int n_processes;

static void begin(unsigned *index, unsigned *count, unsigned *n_on_host) {
    int rank, n_near, provided;
    MPI_Comm host;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &n_processes);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &n_near);
    MPI_Comm_free(&host);
    *index = (unsigned)rank;
    *count = (unsigned)n_processes;
    *n_on_host = (unsigned)n_near;
}

/* A process that waits for a slower one leaves its core to others. */
static void await(MPI_Request *request) {
    for (int n_polls = 0, is_done = 0; !is_done; n_polls += n_polls < N_QUICK_POLLS) {
        if (n_polls == N_QUICK_POLLS)
            nanosleep(&(struct timespec){0, PAUSE_NANOSECONDS}, NULL);
        MPI_Test(request, &is_done, MPI_STATUS_IGNORE);
    }
}

static void swap_sizes(const uint64_t *sent, uint64_t *received) {
    MPI_Request request;
    MPI_Ialltoall(sent, 1, MPI_UINT64_T, received, 1, MPI_UINT64_T, MPI_COMM_WORLD, &request);
    await(&request); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it tests until it is done
}

static int measure_message(ClewCourierParcel parcel, uint64_t from) {
    return (int)(parcel.size - from < LARGEST_MESSAGE ? parcel.size - from : LARGEST_MESSAGE);
}

static void give_up(int status) {
    MPI_Abort(MPI_COMM_WORLD, status);
}

static void swap(const ClewCourierParcel *sent, const ClewCourierParcel *received) {
    size_t most = 1;
    for (int i = 0; i < n_processes; i++)
        most += 2 + (sent[i].size + received[i].size) / (LARGEST_MESSAGE / 2);
    MPI_Request *requests = calloc(most, sizeof(MPI_Request));
    MPI_Request *next = requests;
    if (!requests) {
        give_up(EXIT_FAILURE);
        return;
    }
    for (int i = 0; i < n_processes; i++)
        for (uint64_t at = 0; at < received[i].size; at += LARGEST_MESSAGE)
            MPI_Irecv(received[i].bytes + at, measure_message(received[i], at), MPI_BYTE, i, 0,
                      MPI_COMM_WORLD, next++);
    for (int i = 0; i < n_processes; i++)
        for (uint64_t at = 0; at < sent[i].size; at += LARGEST_MESSAGE)
            MPI_Isend(sent[i].bytes + at, measure_message(sent[i], at), MPI_BYTE, i, 0,
                      MPI_COMM_WORLD, next++);
    for (MPI_Request *request = requests; request < next; request++)
        await(request);
    free(requests);
}

static void end(void) {
    MPI_Finalize();
}

__attribute__((visibility("default")))
const ClewCourier clew_courier = {begin, swap_sizes, swap, end, give_up};
