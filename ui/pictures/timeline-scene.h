/* How a picture shows a ClewTimeline. */
#pragma once

#include "widgets/picture.h"

extern const ClewSceneKind clew_timeline_scene;
