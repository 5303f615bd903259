// Reads a GUID partition table (UEFI 2.10, section 5.3).
#pragma once

#include "drivers/disks/partition.h"

enum { GUID_SIZE = 16 };

// Narrows `whole_disk` to the partition with this unique GUID. Fails with ENOENT if there is no table or no
// such entry, and with EUCLEAN if the entry leaves the usable sectors, or shares sectors or GUID with
// another.
Status gpt_find(const Partition *whole_disk, const uint8_t guid[GUID_SIZE], Partition *found);
