/* A replay runs a command with the user's rights, so it runs none that the user has not chosen. */
#pragma once

#include "formats/storage/invocation.h"

/* Unless this user recorded the command, shows it and asks. Fails where it cannot ask. */
gboolean clew_ask_consent(const char *bundle, const ClewInvocation *invocation, GError **error);

/* Fails if the bundle does not say how its run was launched, or its folder is not here. */
gboolean clew_check_invocation(const char *bundle, const ClewInvocation *recorded, GError **error);
