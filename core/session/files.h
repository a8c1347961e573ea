/* The one place where statements get at files, so that a stranger's script can be run safely. */
#pragma once

#include "session/session.h"

gboolean clew_files_may_write(ClewFilePolicy policy);
