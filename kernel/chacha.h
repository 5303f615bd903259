// The ChaCha20 block function (RFC 8439, section 2.3).
#pragma once

#include "kernel/base.h"

enum { CHACHA_KEY_WORDS = 8, CHACHA_POSITION_WORDS = 4, CHACHA_BLOCK_WORDS = 16 };

// `position` is the block counter, followed by the nonce.
void chacha_block(const uint32_t key[CHACHA_KEY_WORDS], const uint32_t position[CHACHA_POSITION_WORDS],
                  uint32_t block[CHACHA_BLOCK_WORDS]);
