/* Writes a rank's answer, which takes the place of the one before once it is whole. The bundle is
 * the thread's own descriptor of its folder. */
#pragma once

#include "thread-stacks/stack.h"

bool clew_answer_begin(int bundle, int rank);
void clew_answer_add(pid_t thread, bool has_faulted, const ClewShownStack *stack);

/* One that cannot be finished leaves none. */
void clew_answer_finish(uint16_t n_asks, bool is_final);
void clew_answer_withdraw(int bundle, int rank);

/* What is known of another rank. */
bool clew_has_final_answer(int bundle, int rank);
bool clew_has_exited(int bundle, int rank);

/* Tells `clew record` of the modules that the user could rebuild, which need never call MPI. */
void clew_link_users_modules(int bundle);
