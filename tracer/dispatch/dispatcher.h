/* What the preloaded library offers the tracer that it loads. */
#pragma once

/* The function that the program would have called without Clew, or NULL. */
__attribute__((visibility("default"))) void *clew_next_definition(const char *name);

/* The tracer's function of that name, or NULL if calls by that name do not reach it. */
__attribute__((visibility("default"))) void *clew_wrapper_of(const char *name);
