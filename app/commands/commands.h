/* The subcommands of `clew`, each in its own file. */
#pragma once

#include "common/command.h"
#include "common/output.h"

extern const ClewCommand clew_record_command;
extern const ClewCommand clew_gather_command;
extern const ClewCommand clew_info_command;
extern const ClewCommand clew_check_command;
extern const ClewCommand clew_stacks_command;
extern const ClewCommand clew_profile_command;
extern const ClewCommand clew_infer_command;
extern const ClewCommand clew_diff_command;
extern const ClewCommand clew_query_command;
extern const ClewCommand clew_open_command;
extern const ClewCommand clew_replay_command;
extern const ClewCommand clew_explore_command;
extern const ClewCommand clew_report_command;
extern const ClewCommand clew_export_command;
extern const ClewCommand clew_slice_command;
extern const ClewCommand clew_topology_command;
extern const ClewCommand clew_config_command;
