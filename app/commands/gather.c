/* clew gather */
#include "base/error.h"
#include "base/text.h"
#include "commands/commands.h"
#include "formats/bundle/bundle.h"
#include "formats/storage/folder.h"

#include <stdio.h>

static gboolean gather(const char *bundle, GError **error) {
    guint n_moved;
    guint n_left;
    if (!clew_bundle_recognise(bundle))
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: not a bundle", bundle);
    if (!clew_bundle_gather(bundle, &n_moved, &n_left, error))
        return FALSE;
    fprintf(stderr, "clew: gathered %u stream%s on %s; %u still elsewhere or running\n", n_moved,
            clew_plural(n_moved), g_get_host_name(), n_left);
    return n_left > 0 || clew_bundle_seal(bundle, error);
}

static int run(int argc, char **argv) {
    if (!clew_parse_options(&clew_gather_command, NULL, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (argc != 2)
        return clew_refuse_usage(&clew_gather_command, "name one bundle");
    g_autoptr(GError) error = NULL;
    return gather(argv[1], &error) ? CLEW_EXIT_FINE : clew_print_error(error);
}

const ClewCommand clew_gather_command = {
    "clew gather",
    "BUNDLE",
    "Fetch this node's streams into a bundle, and store source lines.",
    "Run it once on each node after `clew record --scratch`, or once anywhere after a run that "
    "preloaded the tracer by hand.\n"
    "The manual's page is recording.md.",
    "mpiexec.mpich -ppn 1 clew gather run.clew",
    run,
};
