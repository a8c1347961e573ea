/* Measures every pair of ranks. A host takes part in one measurement at a time, so pairs share no
 * core, memory or network card: hosts meet as in a round-robin tournament. */
#include "probe.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { SECONDS_TO_FINALIZE = 5 };

typedef struct {
    int rank;
    int size;
    Rank *ranks;
    int *hosts;  /* by rank, numbered from 0 */
    int *places; /* by rank, its place among those of its host */
    int n_hosts;
    int most_on_a_host;
    cpu_set_t allowed;
    double *figures; /* this rank's row */
} Probe;

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) {
        fputs("clew-probe: out of memory\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 2);
        abort();
    }
    return memory;
}

static Rank describe_self(int rank) {
    Rank self = {
        .node = rank, .process_id = getpid(), .n_cores = (int)sysconf(_SC_NPROCESSORS_ONLN)};
    MPI_Comm node;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    self.time = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
    MPI_Get_processor_name(self.host, &(int){0});
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    MPI_Bcast(&self.node, 1, MPI_INT, 0, node);
    MPI_Comm_free(&node);
    return self;
}

/* Nodes of one name may be simulated on one machine, so here they count as one host. */
static void number_hosts(Probe *probe) {
    for (int rank = 0; rank < probe->size; rank++) {
        int before = rank - 1;
        while (before >= 0 && strcmp(probe->ranks[before].host, probe->ranks[rank].host) != 0)
            before--;
        probe->hosts[rank] = before < 0 ? probe->n_hosts++ : probe->hosts[before];
        probe->places[rank] = before < 0 ? 0 : probe->places[before] + 1;
        if (probe->places[rank] >= probe->most_on_a_host)
            probe->most_on_a_host = probe->places[rank] + 1;
    }
}

static void warn_of_crowding(const Probe *probe) {
    for (int rank = 0; rank < probe->size; rank++)
        if (probe->places[rank] == probe->ranks[rank].n_cores)
            fprintf(stderr,
                    "clew: warning: %s has more ranks than its %d cores, so its figures may be too "
                    "slow\n",
                    probe->ranks[rank].host, probe->ranks[rank].n_cores);
}

static int rank_at(const Probe *probe, int host, int place) {
    for (int rank = 0; rank < probe->size; rank++)
        if (probe->hosts[rank] == host && probe->places[rank] == place)
            return rank;
    return -1;
}

/* Ranks that wake at the same moment are often put on one core, and would time its scheduler. So
 * each keeps to a core of its own among those allowed; on a crowded host, for one pair at a time.
 */
static void measure_on_own_core(Probe *probe, int other) {
    int n_allowed = CPU_COUNT(&probe->allowed);
    int wanted =
        probe->most_on_a_host > n_allowed ? probe->rank > other : probe->places[probe->rank];
    cpu_set_t own;
    CPU_ZERO(&own);
    for (size_t core = 0, seen = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &probe->allowed) && seen++ == (size_t)(wanted % n_allowed))
            CPU_SET(core, &own);
    sched_setaffinity(0, sizeof own, &own);
    measure_pair(probe->rank, other, &probe->figures[(size_t)other * N_FIGURES]);
    sched_setaffinity(0, sizeof probe->allowed, &probe->allowed);
}

/* Two hosts meet in the round whose number is the sum of theirs, and so does a host with itself. */
static void play_round(Probe *probe, int round) {
    int host = probe->hosts[probe->rank];
    int place = probe->places[probe->rank];
    int opponent = (round - host + probe->n_hosts) % probe->n_hosts;
    for (int first = 0; first < probe->most_on_a_host; first++) {
        for (int second = probe->n_hosts > 1 ? 0 : first + 1; second < probe->most_on_a_host;
             second++) {
            int other = -1;
            if (host != opponent || first < second) {
                if (host <= opponent && place == first)
                    other = rank_at(probe, opponent, second);
                else if (host >= opponent && place == second)
                    other = rank_at(probe, opponent, first);
            }
            rest_until_all_arrive();
            if (other >= 0)
                measure_on_own_core(probe, other);
        }
    }
}

static bool measure(Probe *probe, const char *path) {
    size_t size = (size_t)probe->size;
    Rank self = describe_self(probe->rank);
    MPI_Allgather(&self, sizeof self, MPI_BYTE, probe->ranks, sizeof self, MPI_BYTE,
                  MPI_COMM_WORLD);
    number_hosts(probe);
    if (probe->rank == 0)
        warn_of_crowding(probe);
    for (int round = 0; round < probe->n_hosts; round++)
        play_round(probe, round);
    rest_until_all_arrive();
    double *all = allocate(probe->rank == 0 ? size * size * N_FIGURES : 1, sizeof *all);
    MPI_Gather(probe->figures, probe->size * N_FIGURES, MPI_DOUBLE, all, probe->size * N_FIGURES,
               MPI_DOUBLE, 0, MPI_COMM_WORLD);
    bool written = probe->rank != 0 || write_report(path, probe->size, probe->ranks, all);
    free(all);
    return written;
}

static void leave(int signal_number) {
    (void)signal_number;
    _exit(0);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("clew-probe is started by 'clew topology measure'.\n", stderr);
        return 2;
    }
    Probe probe = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &probe.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &probe.size);
    sched_getaffinity(0, sizeof probe.allowed, &probe.allowed);
    probe.ranks = allocate((size_t)probe.size, sizeof *probe.ranks);
    probe.hosts = allocate((size_t)probe.size, sizeof *probe.hosts);
    probe.places = allocate((size_t)probe.size, sizeof *probe.places);
    probe.figures = allocate((size_t)probe.size * N_FIGURES, sizeof *probe.figures);
    bool measured = measure(&probe, argv[1]);
    rest_until_all_arrive();
    /* MPICH over TCP can hang while it disconnects, and the measurement is safe by now. */
    signal(SIGALRM, leave);
    alarm(SECONDS_TO_FINALIZE);
    MPI_Finalize();
    free(probe.ranks);
    free(probe.hosts);
    free(probe.places);
    free(probe.figures);
    return measured ? 0 : 2;
}
