// The compression functions of SHA-1 and SHA-256, for a processor that has the instructions for them.
#pragma once

#include "kernel/base.h"

// Each folds a block of 64 bytes into `state`.
void sha_instructions_sha1(uint32_t *state, const void *block);
void sha_instructions_sha256(uint32_t *state, const void *block, const uint32_t *constants);
