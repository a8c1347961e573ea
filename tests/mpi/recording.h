/* What the tests of the tracer share. Each test case records into a bundle of its own. */
#pragma once

#include "formats/stream/records.h"
#include "support.h"

#define BUNDLE "test.clew"

typedef struct {
    const char *mpi; /* "mpich" if NULL, or "openmpi" */
    int n_ranks;
    const char *options; /* of `clew record`, as in a shell */
    const char *program; /* one of programs/, with its arguments */
    const char *folder;  /* where it is built, from tests/mpi; NULL for there */
} Run;

char *program_path(const char *name);

/* The command for the run, or for its launcher alone, for a shell. The first removes BUNDLE. */
char *record_command(Run run);
char *launch_command(Run run);
TestResult run_shell(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Runs a script in the background, without the files "ready*" and "go" of an earlier one. */
GSubprocess *start_shell(const char *script);
void finish_shell(GSubprocess *process, int status);

/* Runs a shell's command until it succeeds. */
void await_shell(const char *condition);

/* "FILE:LINE" of the line with that comment, in one of programs/. */
char *marked_line(const char *file, const char *mark);

/* Skips the test unless a command such as `unshare` can run others here. */
gboolean skip_without(const char *command);

ClewHistory *open_bundle(void);
void remove_bundle(void);

/* Expects the status. */
ClewHistory *record(Run run, int status);

/* Compares what the statements print, after a match of everything. */
void assert_prints(const ClewHistory *history, const char *statements, const char *expected);
void assert_overview_has(const ClewHistory *history, const char *part);

void assert_check_finds_no_error(const ClewHistory *history);

/* Flips a bit in one of every `one_in` bytes of the chosen records, and checks the run each time.
 */
void check_damaged_records(guint32 rank, gboolean (*is_chosen)(ClewRecord), int one_in);

/* Holds the pairing against the program's own notes; see programs/scenario.h. Returns how many
 * Reads were checked, which leaves out the uncertain ones. */
guint check_pairing(const ClewHistory *history);
