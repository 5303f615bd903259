#include "boot/display.h"

#include "boot/firmware.h"

// edk2 and its descendants put this on each device that the console goes to.
#define CONSOLE_OUT_DEVICE_GUID {0xd3b36f2c, 0xd551, 0x11d4, {0x9a, 0x46, 0x00, 0x90, 0x27, 0x3f, 0xc1, 0x4d}}

static bool shows_console(EFI_HANDLE handle) {
    void *unused;
    return !EFI_ERROR(
        firmware->BootServices->HandleProtocol(handle, &(EFI_GUID)CONSOLE_OUT_DEVICE_GUID, &unused));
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
        const EFI_GRAPHICS_OUTPUT_PROTOCOL *output = firmware_protocol(handles[i], protocol);
        BootFramebuffer found = display_describe(output ? output->Mode : NULL);
        if (found.address && (!chosen.address || shows_console(handles[i])))
            chosen = found;
    }
    return chosen;
}
