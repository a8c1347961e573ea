/* The command line. */
#include "commands/commands.h"
#include "common/program.h"

#include <unistd.h>

static const ClewCommand *const commands[] = {
    &clew_record_command,   &clew_gather_command, &clew_info_command,
    &clew_check_command,    &clew_stacks_command, &clew_profile_command,
    &clew_infer_command,    &clew_diff_command,   &clew_query_command,
    &clew_open_command,     &clew_replay_command, &clew_explore_command,
    &clew_slice_command,    &clew_export_command, &clew_report_command,
    &clew_topology_command, &clew_config_command, NULL,
};

static const ClewCommand program = {
    "clew",
    "COMMAND [ARGUMENTS]",
    "Find where the communication of an MPI run differs from what you meant.",
    "Record a run and say what its messages should look like. Clew shows on which ranks, in which "
    "iteration and at which source line they differ. `clew COMMAND --help` gives a command's "
    "options and an example.",
    "clew record -o run.clew --timeout 60 -- mpiexec.mpich -n 4 ./program\n"
    "clew check run.clew\n"
    "clew open run.clew",
    .subcommands = commands,
};

static void give_up(const char *message) {
    fputs(message, stderr);
    _exit(CLEW_EXIT_BAD_INPUT);
}

int main(int argc, char **argv) {
    clew_begin_program(give_up);
    return clew_finish_output(clew_run_command(&program, argc, argv));
}
