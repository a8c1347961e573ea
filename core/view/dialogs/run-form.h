/* What the user fills in to record a run, and the command that comes of it. Commands are split as
 * a shell would split them, but no shell runs them. */
#pragma once

#include <glib.h>

typedef enum {
    CLEW_RUN_PROGRAM,
    CLEW_RUN_FOLDER,
    CLEW_RUN_LAUNCHER,
    CLEW_RUN_BUNDLE,
    CLEW_N_RUN_FIELDS,
} ClewRunField;

typedef struct {
    const char *texts[CLEW_N_RUN_FIELDS];
    int ranks; /* unless the launcher has a count of its own */
    int timeout;
    gboolean has_stacks;
} ClewRunForm;

/* For the MPI that Clew was built for first. */
char *clew_usual_launcher(void);

/* The words of a launcher that exists, with `-n RANKS` unless it has a count of its own. `folder`
 * is where it will run. */
GStrv clew_launcher_split(const char *text, int ranks, const char *folder, GError **error);

/* Whole paths. The bundle's is taken from the working folder. */
char *clew_run_form_folder(const ClewRunForm *form);
char *clew_run_form_bundle(const ClewRunForm *form);

/* The arguments of `clew`, to be run in that folder. On an error, `wrong` is the field at fault. */
GStrv clew_run_form_arguments(const ClewRunForm *form, ClewRunField *wrong, GError **error);

/* `command` with another program, and the arguments as they were typed. */
char *clew_command_with_program(const char *command, const char *program);
