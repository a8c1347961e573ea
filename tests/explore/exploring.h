/* What the tests of explore share. Each records into BUNDLE, and explores that. */
#pragma once

#include "replaying.h"

#define KEPT "test-failing.clew"

/* Records one of this folder's programs, which has to pass. */
void record_good(Run run);

/* Both run `clew explore BUNDLE ARGUMENTS` and expect the status. The second gives its result. */
TestResult explore(const char *arguments, int status);
json_object *explore_as_json(const char *arguments, int status);

int number_at(json_object *object, const char *key);

/* "orders.c:LINE" of the line with that comment. */
char *line_of(const char *mark);
