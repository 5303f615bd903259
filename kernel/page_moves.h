// Moving the pages of several ranges at the price of one TLB shootdown.
#pragma once

#include "kernel/base.h"

// Of whole pages.
typedef struct PageMove {
    void *from, *to;
    size_t size;
} PageMove;

// As virtual_move does for each. There is at least one, and no two ranges overlap.
Status virtual_move_all(const PageMove *moves, size_t count);
