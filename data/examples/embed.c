/* Uses Clew as a library: counts what each rank of a trace sent, and plots it.
 *
 *     cc embed.c -o embed $(pkg-config --cflags --libs libclew)
 *     ./embed run.clew sent.png */
#include <inttypes.h>
#include <libclew.h>
#include <stdio.h>
#include <stdlib.h>

static const char script[] = "pch everything = ANY* onall PROCS\n"
                             "match run = everything\n"
                             "with run foreach proc compute sent = count(W)\n"
                             "with run show sent(proc) wrt proc as bar\n";

static bool print_rank(LibclewTree *tree, LibclewNode proc, char **error) {
    int64_t rank = libclew_value_integer(libclew_evaluate(tree, proc, "pid", NULL));
    int64_t sent = libclew_value_integer(libclew_evaluate(tree, proc, "sent", NULL));
    const LibclewValue *peers = libclew_evaluate(tree, proc, "set(peer(W))", error);
    if (!peers)
        return false;
    char *text = libclew_value_to_text(peers);
    printf("rank %" PRId64 " sent %" PRId64 " to %s\n", rank, sent, text);
    free(text);
    return true;
}

/* The root has one child, the p-chain, and that has a child for each process. */
static bool print_ranks(LibclewSession *session, char **error) {
    LibclewTree *tree = libclew_tree_new(session, "run", error);
    if (!tree)
        return false;
    LibclewNode proc = libclew_node_first_child(tree, libclew_node_first_child(tree, LIBCLEW_ROOT));
    while (proc != LIBCLEW_NO_NODE && print_rank(tree, proc, error))
        proc = libclew_node_next_sibling(tree, proc);
    libclew_tree_free(tree);
    return !*error;
}

static bool save_plot(LibclewSession *session, const char *path, char **error) {
    LibclewPlot *plot = libclew_plot_new(session, 0);
    bool saved = libclew_plot_save(plot, path, error);
    libclew_plot_free(plot);
    return saved;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "Usage: %s TRACE PLOT.png\n", argv[0]);
        return 2;
    }
    char *error = NULL;
    LibclewSession *session = libclew_open(argv[1], 0, &error);
    bool done = session && libclew_run(session, script, NULL, &error) != LIBCLEW_ERROR &&
                print_ranks(session, &error) && save_plot(session, argv[2], &error);
    if (!done)
        fprintf(stderr, "%s\n", error);
    free(error);
    libclew_close(session);
    return done ? 0 : 2;
}
