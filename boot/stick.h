// Reads the stick through the firmware, so that the kernel needs no disk until it has results to save.
#pragma once

#include <efi.h>

#include "boot/handover.h"

// Returns the address of the first BootFile, or zero if `device` has no folder STICK_OWN.
// If it holds an unfinished sweep, also asks the firmware to start from it again next time.
uint64_t stick_read(EFI_HANDLE device);
