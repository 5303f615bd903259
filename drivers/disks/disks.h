// The machine's disks, on all controllers that have a driver. One thread at a time, or a panic.
#pragma once

#include "drivers/disks/partition.h"

// The partition that the loader marked. Only controllers of the kind that the firmware booted from are
// started, and no more once it is found. On failure, `*reason` completes "The boot medium ...".
Status disks_find_boot_partition(char *buffer, Partition *found, const char **reason);
// Starts every controller, and prints a line for each disk. Writes to none.
void disks_describe(int descriptor);
// After the last save, before the machine is turned off or restarted.
void disks_shut_down(void);
