/* clew diff */
#include "command.h"

static int run(int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED) {
    return clew_refuse_usage(&clew_diff_command, "this command is not built yet");
}

const ClewCommand clew_diff_command = {"diff", "", "Not built yet.", "", run};
