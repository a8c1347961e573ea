/* Reads statements from standard input and runs each as soon as it is complete. */
#pragma once

#include "session/session.h"

/* `options.on_error` gets every error, and none ends the session. */
void clew_prompt_run(ClewSession *session, ClewRunOptions options);
