/* Puts a program on the machine's RADV. */
#pragma once

#include "cli/words.h"

#define NO_RADV "there is no RADV of Mesa 25.0 or later: install one, or name its manifest in VK_DRIVER_FILES"

/* The path of a RADV of Mesa 25.0 or later that this machine can load, or NULL. */
const char *find_recent_radv(Arena *arena);

/* Each changes the environment that the program will inherit. The first leaves a driver's manifest in `folder`. */
void put_radv_on_simulator(Arena *arena, const char *library, const char *folder);
void switch_compiler_layer_on(Arena *arena);
void add_mesa_switches(Arena *arena, const char *variable, const char *switches);

/* The loader then sees no other driver, and OpenGL goes through Zink to that one. */
void use_only_driver(const char *manifest);
