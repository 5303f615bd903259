// Choosing the regions to relocate.
#pragma once

#include "kernel/base.h"

typedef enum {
    Z_SPARSE_REGIONS,   // those with more garbage than ZFragmentationLimit
    Z_WASTEFUL_REGIONS, // as a last resort: those with any garbage to speak of, however long the pause
    Z_ALL_REGIONS,      // for testing
} ZSelection;

typedef struct {
    size_t live_bytes, freed_count, chosen_count, chosen_live_bytes;
} ZSelected;

// For the leader, once all that is weak has been decided. Frees the regions in which nothing is alive, and
// prepares the others for z_relocate_begin.
ZSelected z_select(ZSelection selection);
