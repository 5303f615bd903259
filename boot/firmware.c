#include "boot/firmware.h"

#include <efilib.h>

enum { STALL_MICROSECONDS = 1000, READING_MICROSECONDS = 10000000 };

_Noreturn void firmware_fail(CHAR16 *message) {
    if (firmware->ConOut) {
        firmware->ConOut->OutputString(firmware->ConOut, L"Ibrik cannot start: ");
        firmware->ConOut->OutputString(firmware->ConOut, message);
        firmware->ConOut->OutputString(firmware->ConOut, L"\r\n");
    }
    firmware->BootServices->Stall(READING_MICROSECONDS);
    firmware->RuntimeServices->ResetSystem(EfiResetShutdown, EFI_LOAD_ERROR, 0, NULL);
    for (;;)
        __asm__ volatile("hlt");
}

void *firmware_allocate(UINTN size) {
    UINTN page_count = EFI_SIZE_TO_PAGES(size);
    EFI_PHYSICAL_ADDRESS address = UINT32_MAX;
    if (EFI_ERROR(
            firmware->BootServices->AllocatePages(AllocateMaxAddress, EfiLoaderData, page_count, &address)))
        firmware_fail(L"too little memory");
    for (volatile uint64_t *word = (uint64_t *)address; (UINTN)word < address + page_count * PAGE_SIZE;
         word++)
        *word = 0;
    return (void *)address;
}

static uint64_t find_configuration_table(EFI_GUID wanted) {
    for (UINTN i = 0; i < firmware->NumberOfTableEntries; i++)
        if (CompareGuid(&firmware->ConfigurationTable[i].VendorGuid, &wanted) == 0)
            return (uintptr_t)firmware->ConfigurationTable[i].VendorTable;
    return 0;
}

static void read_clocks(Handover *handover) {
    EFI_TIME now;
    if (EFI_ERROR(firmware->RuntimeServices->GetTime(&now, NULL)))
        now = (EFI_TIME){.Year = 1970, .Month = 1, .Day = 1};
    handover->time = (CalendarTime){now.Year, now.Month, now.Day, now.Hour, now.Minute, now.Second};
    firmware->BootServices->Stall(1); // the first call is slow under emulation
    handover->time_stamp = __builtin_ia32_rdtsc();
    firmware->BootServices->Stall(STALL_MICROSECONDS);
    handover->time_stamp_frequency =
        (__builtin_ia32_rdtsc() - handover->time_stamp) * (1000000 / STALL_MICROSECONDS);
}

static void read_entropy(Handover *handover) {
    EFI_RNG_PROTOCOL *generator;
    if (!EFI_ERROR(firmware->BootServices->LocateProtocol(&(EFI_GUID)EFI_RNG_PROTOCOL_GUID, NULL,
                                                          (void **)&generator)))
        generator->GetRNG(generator, NULL, sizeof handover->entropy, handover->entropy);
}

void firmware_describe_machine(Handover *handover) {
    handover->acpi_root_pointer = find_configuration_table((EFI_GUID)ACPI_20_TABLE_GUID);
    if (!handover->acpi_root_pointer)
        handover->acpi_root_pointer = find_configuration_table((EFI_GUID)ACPI_TABLE_GUID);
    handover->system_table = (uintptr_t)firmware;
    handover->reset_system = (uintptr_t)firmware->RuntimeServices->ResetSystem;
    read_clocks(handover);
    read_entropy(handover);
}
