/* The simulator's profiles and listings, for the programs that read them. */
#pragma once

#include "sim/listing.h"
#include "sim/profile.h"
