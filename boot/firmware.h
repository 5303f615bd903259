// The loader's use of UEFI boot services.
#pragma once

#include <efi.h>

#include "boot/handover.h"

enum { PAGE_SIZE = 4096 };

extern EFI_SYSTEM_TABLE *firmware;

bool firmware_is_virtual(void);
void firmware_print(CHAR16 *text);
// These show the message, wait for a key, and power off.
_Noreturn void firmware_fail(CHAR16 *message);
_Noreturn void firmware_fail_at(CHAR16 *message, CHAR16 *path);
// NULL if the handle lacks it.
void *firmware_protocol(EFI_HANDLE handle, EFI_GUID protocol);
CalendarTime firmware_calendar_time(const EFI_TIME *time);
// Makes the next start, and only that, use the same boot option, even if it came from a menu.
void firmware_boot_same_next(void);
// Zeroed pages below 4 GiB, which the kernel never reclaims.
void *firmware_allocate(UINTN size);
// Fills in the firmware's tables, the time and entropy.
void firmware_describe_machine(Handover *handover);
