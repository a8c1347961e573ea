/* The one place where statements get at files, so that a stranger's script can be run safely. */
#pragma once

#include "session/session.h"

/* Looks beside the including script, or else in the current folder, and then among Clew's
 * patterns. The ending ".ari" may be left out. */
ClewSource *clew_files_include(ClewFilePolicy policy, const ClewSource *from, const char *name,
                               GError **error);

gboolean clew_files_may_write(ClewFilePolicy policy);
