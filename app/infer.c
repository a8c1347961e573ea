/* clew infer */
#include "command.h"

static int run(int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED) {
    return clew_refuse_usage(&clew_infer_command, "this command is not built yet");
}

const ClewCommand clew_infer_command = {"infer", "", "Not built yet.", "", run};
