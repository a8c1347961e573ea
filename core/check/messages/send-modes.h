/* Ready and buffered sends that work only if the receiver is quick enough. */
#pragma once

#include "check/context.h"

void clew_check_ready_sends(ClewCheckContext *context);
void clew_check_buffered_sends(ClewCheckContext *context);
