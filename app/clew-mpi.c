/* The commands of `clew` that can be spread over the processes of an MPI job. */
#include "base/io/paths.h"
#include "commands/commands.h"
#include "common/program.h"
#include "format/courier.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

static const ClewCommand *const commands[] = {&clew_check_command, &clew_profile_command,
                                              &clew_stacks_command, &clew_slice_command, NULL};

static const ClewCommand program = {
    CLEW_SPREAD_PROGRAM,
    "COMMAND [ARGUMENTS]",
    "Work on a bundle that is too large for one machine.",
    "Start it with an MPI launcher, on hosts that all see the bundle. Each process reads a share "
    "of "
    "the ranks, and the first prints the result. The commands take the options that they have in "
    "`clew`.\n"
    "The manual's page is large-runs.md.",
    "mpiexec.mpich -n 64 clew-mpi check run.clew",
    .subcommands = commands,
};

static const ClewCourier *courier;
static int real_error_output = STDERR_FILENO;

static void swap(ClewExchange *exchange, GByteArray **parcels) {
    guint count = exchange->count;
    g_autofree guint64 *sizes = g_new(guint64, 2 * (gsize)count);
    g_autofree ClewCourierParcel *sent = g_new0(ClewCourierParcel, count);
    g_autofree ClewCourierParcel *received = g_new0(ClewCourierParcel, count);
    for (guint i = 0; i < count; i++)
        sizes[i] = parcels[i]->len;
    courier->swap_sizes(sizes, sizes + count);
    for (guint i = 0; i < count; i++) {
        if (i == exchange->index)
            continue;
        sent[i] = (ClewCourierParcel){g_byte_array_steal(parcels[i], NULL), sizes[i]};
        g_byte_array_set_size(parcels[i], (guint)sizes[count + i]);
        received[i] = (ClewCourierParcel){parcels[i]->data, parcels[i]->len};
    }
    courier->swap(sent, received);
    for (guint i = 0; i < count; i++)
        g_free(sent[i].bytes);
}

static gboolean load_courier(void) {
    const char *mpi = g_getenv("CLEW_MPI");
    mpi = mpi ? mpi : g_getenv("OMPI_COMM_WORLD_SIZE") ? "openmpi" : clew_usual_mpi();
    g_autofree char *name = g_strdup_printf("libclew-courier-%s.so", mpi);
    g_autofree char *path = clew_own_path(CLEW_FOLDER_TRACERS, name);
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    courier = library ? dlsym(library, CLEW_COURIER_SYMBOL) : NULL;
    if (!courier)
        fprintf(stderr, "clew-mpi: cannot use %s: %s\n", mpi, dlerror());
    return courier != NULL;
}

static void silence(void) {
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    real_error_output = dup(STDERR_FILENO);
    if (nowhere < 0)
        return;
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
}

/* It may come in the middle of an exchange, so the others cannot be told. */
static void give_up(const char *message) {
    dprintf(real_error_output, "%s", message);
    if (courier)
        courier->abort(CLEW_EXIT_BAD_INPUT);
    _exit(CLEW_EXIT_BAD_INPUT);
}

static gboolean only_wants_help(int argc, char **argv) {
    static const char *const words[] = {"help", "-h", "--help", "--version", NULL};
    for (int i = 1; i < argc && !g_str_equal(argv[i], "--"); i++)
        if (g_strv_contains(words, argv[i]) && (i == 1 || *argv[i] == '-'))
            return TRUE;
    return argc == 1;
}

static void log_cost(const ClewExchange *exchange) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    dprintf(real_error_output, "process %u: %ld kB held, %" G_GUINT64_FORMAT " bytes sent\n",
            exchange->index, usage.ru_maxrss, exchange->n_bytes_sent);
}

/* A process that is done still has to hear of one that gives up. */
static int finish(ClewExchange *exchange, int status) {
    g_autoptr(GPtrArray) nothing = clew_parcels_new(exchange);
    g_autoptr(GError) error = NULL;
    if (!exchange->is_over && !clew_exchange_parcels(exchange, nothing, &error))
        status = clew_print_error(error);
    if (g_getenv("CLEW_MPI_COST"))
        log_cost(exchange);
    status = clew_finish_output(status);
    courier->end();
    return exchange->index == 0 ? status : CLEW_EXIT_FINE;
}

int main(int argc, char **argv) {
    static ClewExchange exchange = {.swap = swap};
    g_set_prgname(CLEW_SPREAD_PROGRAM);
    clew_begin_program(give_up);
    if (only_wants_help(argc, argv))
        return clew_finish_output(clew_run_command(&program, argc, argv));
    if (!load_courier())
        return CLEW_EXIT_BAD_INPUT;
    g_setenv("CLEW_THREADS", "1", FALSE); /* a job has a process for each core */
    courier->begin(&exchange.index, &exchange.count, &exchange.n_on_host);
    if (exchange.index > 0)
        silence();
    clew_program_exchange = &exchange;
    return finish(&exchange, clew_run_command(&program, argc, argv));
}
