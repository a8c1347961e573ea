/* One-sided events have no partners to make families of them, so their loops do. */
#pragma once

#include "infer/model/families.h"

/* Joins the symbols of each such loop, and marks those that go round as often as timing has it. */
void clew_join_window_loops(const ClewSpelling *spelling, ClewKinship *kin);
