/* The register values and the user SGPRs of a vertex or fragment shader. */
#pragma once

#include "ir/graphics.h"
#include "object/object.h"

/* `object` supplies the target, the statistics, the launch state and the float mode. */
const ws_graphics *describe_graphics(Arena *arena, const IrGraphics *graphics, const ObjectInput *object);
