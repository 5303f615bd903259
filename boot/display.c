#include "boot/display.h"

#include "boot/firmware.h"

// edk2 and its descendants put this on each device that the console goes to.
#define CONSOLE_OUT_DEVICE_GUID                            \
    {                                                      \
        0xd3b36f2c, 0xd551, 0x11d4, {                      \
            0x9a, 0x46, 0x00, 0x90, 0x27, 0x3f, 0xc1, 0x4d \
        }                                                  \
    }

static bool shows_console(EFI_HANDLE handle) {
    void *unused;
    return !EFI_ERROR(
        firmware->BootServices->HandleProtocol(handle, &(EFI_GUID)CONSOLE_OUT_DEVICE_GUID, &unused));
}

// QEMU's VGA rounds a mode's width down to a multiple of 8 (vbe_fixup_regs in its hw/display/vga.c), and OVMF
// does not know. So 1366 would be drawn askew, and 1360 is taken instead.
static void avoid_odd_width(EFI_GRAPHICS_OUTPUT_PROTOCOL *output) {
    BootFramebuffer current = display_describe(output->Mode);
    if (!current.address || current.pitch / current.pixel_size % 8 == 0 || !firmware_is_virtual())
        return;
    for (UINT32 number = 0; number < output->Mode->MaxMode; number++) {
        EFI_GRAPHICS_OUTPUT_MODE_INFORMATION *mode;
        if (!EFI_ERROR(output->QueryMode(output, number, &(UINTN){0}, &mode)) &&
            mode->HorizontalResolution == current.width / 8 * 8 &&
            mode->VerticalResolution == current.height) {
            output->SetMode(output, number);
            return;
        }
    }
}

// Of two adapters, the user watches the one with the firmware's console.
BootFramebuffer display_find(void) {
    EFI_GUID protocol = EFI_GRAPHICS_OUTPUT_PROTOCOL_GUID;
    BootFramebuffer chosen = {0};
    EFI_HANDLE *handles;
    UINTN count;
    if (EFI_ERROR(firmware->BootServices->LocateHandleBuffer(ByProtocol, &protocol, NULL, &count, &handles)))
        return chosen;
    for (UINTN i = count; i-- > 0;) {
        EFI_GRAPHICS_OUTPUT_PROTOCOL *output = firmware_protocol(handles[i], protocol);
        avoid_odd_width(output);
        BootFramebuffer found = display_describe(output->Mode);
        if (found.address && (!chosen.address || shows_console(handles[i])))
            chosen = found;
    }
    return chosen;
}
