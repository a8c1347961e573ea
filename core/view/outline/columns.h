/* Which columns a listing shows. */
#pragma once

#include "view/outline/outline.h"

/* The rules of the columns that show unless they turn out empty. */
GPtrArray *clew_outline_list_wanted(const ClewOutline *outline);

/* ClewOutlineColumn, for the rows that are listed. */
GArray *clew_outline_choose_columns(const ClewOutline *outline);
