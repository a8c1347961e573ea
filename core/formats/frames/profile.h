/* Frame profiles: OpenPFC's JSON, versions 2 and 3. They hold frames and no events. */
#pragma once

#include "base/progress.h"
#include "history/history.h"

#define CLEW_PROFILE_FORMAT "frame profile"

ClewHistory *clew_profile_read(const char *path, const ClewProgress *progress, GError **error);
