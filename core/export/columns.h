/* A history's rows as the columns of an event table see them. */
#pragma once

#include "history/history.h"

/* `role` is a field or one of formats/table-header.h. The rows of one message, multicast or
 * collective share their id. */
ClewValue clew_column_of_row(const ClewHistory *history, int role, ClewEvent row);
