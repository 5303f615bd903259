// The display, in the mode that the firmware has chosen (UEFI 2.10, section 12.9).
#pragma once

#include <efi.h>

#include "boot/handover.h"

// Zeroed if there is none that the kernel could draw on.
BootFramebuffer display_find(void);

static inline EFI_PIXEL_BITMASK display_masks(const EFI_GRAPHICS_OUTPUT_MODE_INFORMATION *information) {
    switch (information->PixelFormat) {
    case PixelRedGreenBlueReserved8BitPerColor:
        return (EFI_PIXEL_BITMASK){0xFF, 0xFF00, 0xFF0000, 0xFF000000};
    case PixelBlueGreenRedReserved8BitPerColor:
        return (EFI_PIXEL_BITMASK){0xFF0000, 0xFF00, 0xFF, 0xFF000000};
    case PixelBitMask: return information->PixelInformation;
    default: return (EFI_PIXEL_BITMASK){0};
    }
}

// The size is worked out here, because the firmware's may be that of all the adapter's memory.
static inline BootFramebuffer display_describe(const EFI_GRAPHICS_OUTPUT_PROTOCOL_MODE *mode) {
    if (!mode || !mode->Info || !mode->FrameBufferBase)
        return (BootFramebuffer){0};
    EFI_PIXEL_BITMASK masks = display_masks(mode->Info);
    uint32_t width = mode->Info->HorizontalResolution, height = mode->Info->VerticalResolution;
    if (!masks.RedMask || !masks.GreenMask || !masks.BlueMask || !width || !height ||
        mode->Info->PixelsPerScanLine < width)
        return (BootFramebuffer){0};
    uint32_t all_bits = masks.RedMask | masks.GreenMask | masks.BlueMask | masks.ReservedMask;
    uint32_t pixel_size = 4 - __builtin_clz(all_bits) / 8, pitch = mode->Info->PixelsPerScanLine * pixel_size;
    return (BootFramebuffer){
        .address = mode->FrameBufferBase,
        .size = (uint64_t)pitch * height,
        .width = width,
        .height = height,
        .pitch = pitch,
        .pixel_size = pixel_size,
        .red_mask = masks.RedMask,
        .green_mask = masks.GreenMask,
        .blue_mask = masks.BlueMask,
    };
}
