// The tables beside the heap that have an entry for each card: see cards.h and mark_bits.h.
#pragma once

#include "kernel/base.h"

// Once `regions` has its addresses. The cards cover `regions.limit` regions, and the rest `regions.count`.
Status side_tables_create(void);
// In a stopped world: makes them all cover `regions.limit`, unless they do. All but the cards move.
Status side_tables_extend(void);
