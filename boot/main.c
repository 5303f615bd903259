// The UEFI application. It carries the kernel's ELF file, reads the stick if it came from one, maps the
// kernel, leaves boot services and enters it.
#include <elf.h>

#include "boot/display.h"
#include "boot/firmware.h"
#include "boot/paging.h"
#include "boot/partition.h"
#include "boot/stick.h"

enum { SPARE_DESCRIPTORS = 128 };

extern const Elf64_Ehdr kernel_file __asm__("kernel_file_start") __attribute__((visibility("hidden")));

EFI_SYSTEM_TABLE *firmware;

static MemoryMap first_memory_map(void) {
    MemoryMap map = {0};
    memory_map_read(firmware->BootServices, &map); // fails, and gives the size
    map.capacity = map.size + SPARE_DESCRIPTORS * sizeof(EFI_MEMORY_DESCRIPTOR);
    map.descriptors = firmware_allocate(map.capacity);
    if (EFI_ERROR(memory_map_read(firmware->BootServices, &map)))
        firmware_fail(L"the firmware gives no memory map");
    return map;
}

// GNU-EFI's start-up code calls this with the System V convention, so it is not EFIAPI.
EFI_STATUS efi_main(EFI_HANDLE image, EFI_SYSTEM_TABLE *system_table) {
    firmware = system_table;
    firmware->BootServices->SetWatchdogTimer(0, 0, 0, NULL);

    Handover *handover = firmware_allocate(sizeof *handover);
    handover->kernel_file = (uintptr_t)&kernel_file;
    const EFI_LOADED_IMAGE *loaded = firmware_protocol(image, (EFI_GUID)EFI_LOADED_IMAGE_PROTOCOL_GUID);
    handover->first_file = stick_read(loaded->DeviceHandle);
    handover->framebuffer = display_find();
    firmware_describe_machine(handover);
    if (handover->first_file)
        partition_identify(handover, loaded->DeviceHandle);
    MemoryMap map = first_memory_map();
    paging_build(handover, &map, &kernel_file);

    // After a failed attempt the console may be gone, so there is no message.
    EFI_STATUS status = exit_boot_services(firmware->BootServices, image, &map);
    if (EFI_ERROR(status))
        firmware->RuntimeServices->ResetSystem(EfiResetShutdown, status, 0, NULL);
    __asm__ volatile("cli");
    handover->memory_map = (uintptr_t)map.descriptors;
    handover->memory_map_size = map.size;
    handover->descriptor_size = map.descriptor_size;

    paging_switch(handover);
    ((void (*)(const Handover *))kernel_file.e_entry)(handover);
    return EFI_LOAD_ERROR;
}
