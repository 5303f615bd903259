// Pipes.
#pragma once

#include "kernel/base.h"

// The reading end is the first. `flags` may have O_NONBLOCK.
Status pipe_create(int flags, int descriptors[2]);
