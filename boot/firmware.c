#include "boot/firmware.h"

#include <cpuid.h>
#include <efilib.h>

enum { STALL_MICROSECONDS = 1000, READING_MICROSECONDS = 10000000 };

void firmware_print(CHAR16 *text) {
    if (firmware->ConOut)
        firmware->ConOut->OutputString(firmware->ConOut, text);
}

bool firmware_is_virtual(void) {
    enum { FEATURE_HYPERVISOR = 31 };
    unsigned unused, features;
    __cpuid(1, unused, unused, features, unused);
    return features >> FEATURE_HYPERVISOR;
}

// A virtual machine's text is kept by whoever started it, and there may be nobody to press a key.
static void leave_time_to_read(void) {
    if (firmware_is_virtual() || !firmware->ConIn) {
        firmware->BootServices->Stall(READING_MICROSECONDS);
        return;
    }
    firmware_print(L"Press a key to power off.\r\n");
    firmware->ConIn->Reset(firmware->ConIn, FALSE);
    firmware->BootServices->WaitForEvent(1, &firmware->ConIn->WaitForKey, &(UINTN){0});
}

_Noreturn void firmware_fail_at(CHAR16 *message, CHAR16 *path) {
    firmware_print(L"Ibrik cannot start: ");
    firmware_print(message);
    firmware_print(path);
    firmware_print(L"\r\n");
    leave_time_to_read();
    firmware->RuntimeServices->ResetSystem(EfiResetShutdown, EFI_LOAD_ERROR, 0, NULL);
    for (;;)
        __asm__ volatile("hlt");
}

_Noreturn void firmware_fail(CHAR16 *message) {
    firmware_fail_at(message, L"");
}

void *firmware_protocol(EFI_HANDLE handle, EFI_GUID protocol) {
    void *interface;
    return EFI_ERROR(firmware->BootServices->HandleProtocol(handle, &protocol, &interface)) ? NULL
                                                                                            : interface;
}

CalendarTime firmware_calendar_time(const EFI_TIME *time) {
    return (CalendarTime){time->Year, time->Month, time->Day, time->Hour, time->Minute, time->Second};
}

// UEFI 2.10, section 3.3. If this fails, the firmware's own boot order decides.
void firmware_boot_same_next(void) {
    enum { KEPT = EFI_VARIABLE_NON_VOLATILE | EFI_VARIABLE_BOOTSERVICE_ACCESS | EFI_VARIABLE_RUNTIME_ACCESS };
    EFI_GUID global = EFI_GLOBAL_VARIABLE;
    UINT16 option;
    UINTN size = sizeof option;
    if (!EFI_ERROR(firmware->RuntimeServices->GetVariable(L"BootCurrent", &global, NULL, &size, &option)))
        firmware->RuntimeServices->SetVariable(L"BootNext", &global, KEPT, size, &option);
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
    handover->time = firmware_calendar_time(&now);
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

static void read_version(Handover *handover) {
    const CHAR16 *vendor = firmware->FirmwareVendor;
    for (UINTN i = 0; vendor && vendor[i] && i < FIRMWARE_VENDOR_SIZE - 1; i++)
        handover->firmware_vendor[i] = (char)(vendor[i] >= ' ' && vendor[i] <= '~' ? vendor[i] : '?');
    handover->firmware_revision = firmware->FirmwareRevision;
    handover->uefi_revision = firmware->Hdr.Revision;
}

void firmware_describe_machine(Handover *handover) {
    read_version(handover);
    handover->smbios_entry = find_configuration_table((EFI_GUID)SMBIOS3_TABLE_GUID)
                                 ?: find_configuration_table((EFI_GUID)SMBIOS_TABLE_GUID);
    handover->acpi_root_pointer = find_configuration_table((EFI_GUID)ACPI_20_TABLE_GUID);
    if (!handover->acpi_root_pointer)
        handover->acpi_root_pointer = find_configuration_table((EFI_GUID)ACPI_TABLE_GUID);
    handover->system_table = (uintptr_t)firmware;
    handover->reset_system = (uintptr_t)firmware->RuntimeServices->ResetSystem;
    read_clocks(handover);
    read_entropy(handover);
}
