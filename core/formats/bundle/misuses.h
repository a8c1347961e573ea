/* Keeps the tracer's suspicions about buffers that the rest of the rank's stream bears out. */
#pragma once

#include "formats/bundle/columns.h"

void clew_add_misuses(const ClewRankRows *rank);
