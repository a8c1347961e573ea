/* The halted ranks of a replay, each with its host, process, line and stack.
 * Emits "chosen" (rank, GArray of ClewStackFrame). */
#pragma once

#include <adwaita.h>
#include <json.h>

#define CLEW_TYPE_RANK_LIST (clew_rank_list_get_type())
G_DECLARE_FINAL_TYPE(ClewRankList, clew_rank_list, CLEW, RANK_LIST, AdwBin)

/* Takes the "ranks" of an event, or NULL for none. Those in `core`, which may be NULL, come first.
 */
void clew_rank_list_show(ClewRankList *self, json_object *ranks, const GArray *core);
