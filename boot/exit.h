// The last memory map, and the end of boot services (UEFI 2.10, sections 7.2.3 and 7.4.6).
#pragma once

#include <efi.h>

typedef struct {
    EFI_MEMORY_DESCRIPTOR *descriptors;
    UINTN capacity, size; // in bytes
    UINTN descriptor_size, key;
} MemoryMap;

static inline EFI_STATUS memory_map_read(EFI_BOOT_SERVICES *services, MemoryMap *map) {
    UINT32 version;
    map->size = map->capacity;
    return services->GetMemoryMap(&map->size, map->descriptors, &map->key, &map->descriptor_size, &version);
}

// The firmware's timers may allocate between the two calls, which makes the key stale. After a refusal,
// nothing but these two may be called, so the map's buffer must already have room to spare.
static inline EFI_STATUS exit_boot_services(EFI_BOOT_SERVICES *services, EFI_HANDLE image, MemoryMap *map) {
    enum { ATTEMPT_LIMIT = 16 };
    EFI_STATUS status = EFI_INVALID_PARAMETER;
    for (unsigned attempt = 0; attempt < ATTEMPT_LIMIT && status == EFI_INVALID_PARAMETER; attempt++) {
        status = memory_map_read(services, map);
        if (!EFI_ERROR(status))
            status = services->ExitBootServices(image, map->key);
    }
    return status;
}
