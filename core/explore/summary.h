/* What an exploration found, as text and as JSON. docs/explore.md describes every key. */
#pragma once

#include "explore/explore.h"

#include <json.h>

/* "passes", "not-forced" and so on for scripts; a few words for people. */
const char *clew_verdict_name(ClewVerdict verdict);
const char *clew_verdict_words(ClewVerdict verdict);

char *clew_exploration_text(const ClewExploration *exploration);
json_object *clew_exploration_json(const ClewExploration *exploration);
