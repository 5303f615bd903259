// The loader's use of UEFI boot services.
#pragma once

#include <efi.h>

#include "boot/handover.h"

enum { PAGE_SIZE = 4096 };

extern EFI_SYSTEM_TABLE *firmware;

// Shows the message, leaves time to read it, and powers off.
_Noreturn void firmware_fail(CHAR16 *message);
// Zeroed pages below 4 GiB, which the kernel never reclaims.
void *firmware_allocate(UINTN size);
// Fills in the firmware's tables, the time and entropy.
void firmware_describe_machine(Handover *handover);
