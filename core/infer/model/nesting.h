/* Folds a model's string of phases routine by routine, so that its form nests as the program does.
 */
#pragma once

#include "infer/model/model.h"

ClewForm *clew_nest_phases(const ClewModel *model);
