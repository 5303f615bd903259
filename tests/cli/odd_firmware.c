// A UEFI application that gives OVMF the habits of real PCs' firmware, and then starts the unchanged loader
// from \EFI\BOOT\IBRIK.EFI. It is for QEMU's q35 with an Intel IOMMU, a disabled core, and RAM above 4 GiB.
#include <efi.h>
#include <efilib.h>

#include "kernel/base.h"

#define IOMMU_REGISTERS ((volatile uint32_t *)0xFED90000)
enum { PAGE_SIZE = 4096, STALE_KEY_COUNT = 3, HOARD_LIMIT = 4096 };

static EFI_GET_MEMORY_MAP get_memory_map;
static EFI_EXIT_BOOT_SERVICES exit_boot_services;
static unsigned exit_count;
static uint64_t *empty_page, *fourth_level, *fifth_level;

static void *allocate_page(EFI_MEMORY_TYPE type) {
    EFI_PHYSICAL_ADDRESS address = UINT32_MAX;
    BS->AllocatePages(AllocateMaxAddress, type, 1, &address);
    ZeroMem((void *)address, PAGE_SIZE);
    return (void *)address;
}

static EFI_STATUS EFIAPI get_reversed_map(UINTN *size, EFI_MEMORY_DESCRIPTOR *map, UINTN *key, UINTN *step,
                                          UINT32 *version) {
    EFI_STATUS status = get_memory_map(size, map, key, step, version);
    for (UINTN low = 0, high = *size - *step; !EFI_ERROR(status) && low < high; low += *step, high -= *step)
        for (UINTN i = 0; i < *step; i++) {
            char *bytes = (char *)map, byte = bytes[low + i];
            bytes[low + i] = bytes[high + i];
            bytes[high + i] = byte;
        }
    return status;
}

static EFI_STATUS EFIAPI set_watchdog(UINTN seconds, UNUSED UINT64 code, UNUSED UINTN size,
                                      UNUSED CHAR16 *data) {
    Print(seconds ? u"The watchdog is armed.\n" : u"The watchdog is disarmed.\n");
    return EFI_SUCCESS;
}

// With an empty root table, the IOMMU lets no device reach memory.
static void block_all_devices(void) {
    enum { COMMAND = 0x18 / 4, ROOT_TABLE = 0x20 / 4, SET_ROOT_TABLE = 1 << 30 };
    IOMMU_REGISTERS[ROOT_TABLE] = (uintptr_t)empty_page;
    IOMMU_REGISTERS[COMMAND] = SET_ROOT_TABLE;
    IOMMU_REGISTERS[COMMAND] = 1U << 31;
}

// CR4.LA57 can change only while paging is off, which takes a detour through OVMF's 32-bit code segment.
static void toggle_five_levels(const uint64_t *top_table) {
    __asm__ volatile("pushf; cli; mov %%cs, %%ecx; lea 2f(%%rip), %%rdx; lea 1f(%%rip), %%rax\n"
                     "push $0x10; push %%rax; lretq\n"
                     ".code32\n"
                     "1: mov %%cr0, %%eax; btr $31, %%eax; mov %%eax, %%cr0\n"
                     "mov %%cr4, %%eax; btc $12, %%eax; mov %%eax, %%cr4; mov %%edi, %%cr3\n"
                     "mov %%cr0, %%eax; bts $31, %%eax; mov %%eax, %%cr0\n"
                     "push %%ecx; push %%edx; lret\n"
                     ".code64\n"
                     "2: popf"
                     :
                     : "D"(top_table)
                     : "rax", "rcx", "rdx", "memory");
}

static void use_five_levels(void) {
    __asm__ volatile("mov %%cr3, %0" : "=r"(fourth_level));
    fifth_level = allocate_page(EfiBootServicesData);
    fifth_level[0] = (uintptr_t)fourth_level | 3;
    toggle_five_levels(fifth_level);
}

// OVMF's own exit wakes the other cores, which know only four levels.
static EFI_STATUS EFIAPI exit_reluctantly(EFI_HANDLE image, UINTN key) {
    if (exit_count++ < STALE_KEY_COUNT)
        allocate_page(EfiBootServicesData);
    toggle_five_levels(fourth_level);
    EFI_STATUS status = exit_boot_services(image, key);
    toggle_five_levels(fifth_level);
    if (!EFI_ERROR(status))
        block_all_devices();
    return status;
}

static EFI_STATUS EFIAPI fail_to_reset(EFI_RESET_TYPE type, UNUSED EFI_STATUS status, UNUSED UINTN size,
                                       UNUSED CHAR16 *data) {
    if (type == EfiResetShutdown)
        __builtin_trap();
    return EFI_UNSUPPORTED;
}

// Lists a core that is not there as enabled, and hides the ACPI timer.
static void falsify(uint8_t *table) {
    enum { LENGTH = 4, FIRST_ENTRY = 44, CORE_FLAGS = 4, PM_TIMER = 76, EXTENDED_PM_TIMER = 208 };
    if (CompareMem(table, "FACP", 4) == 0) {
        ZeroMem(table + PM_TIMER, 4);
        ZeroMem(table + EXTENDED_PM_TIMER, 12);
    }
    if (CompareMem(table, "APIC", 4) == 0)
        for (uint8_t *entry = table + FIRST_ENTRY; entry < table + *(uint32_t *)(table + LENGTH);
             entry += entry[1])
            if (entry[0] == 0)
                entry[CORE_FLAGS] = 1;
}

static void falsify_acpi(void) {
    enum { EXTENDED_ROOT = 24, LENGTH = 4, HEADER_SIZE = 36 };
    uint8_t *pointer;
    LibGetSystemConfigurationTable(&(EFI_GUID)ACPI_20_TABLE_GUID, (void **)&pointer);
    uint8_t *root = *(uint8_t **)(pointer + EXTENDED_ROOT);
    for (uint32_t offset = HEADER_SIZE; offset < *(uint32_t *)(root + LENGTH); offset += sizeof(uint64_t))
        falsify(*(uint8_t **)(root + offset));
}

// While all large pieces below 4 GiB are taken, the firmware has to look above.
static EFI_HANDLE load_high(EFI_HANDLE self, EFI_DEVICE_PATH *path) {
    enum { PIECE_PAGES = 256 };
    static EFI_PHYSICAL_ADDRESS hoard[HOARD_LIMIT];
    UINTN count = 0;
    for (; count < HOARD_LIMIT; count++) {
        hoard[count] = UINT32_MAX;
        if (EFI_ERROR(BS->AllocatePages(AllocateMaxAddress, EfiLoaderCode, PIECE_PAGES, &hoard[count])))
            break;
    }
    EFI_HANDLE loader = NULL;
    BS->LoadImage(FALSE, self, path, NULL, 0, &loader);
    while (count-- > 0)
        BS->FreePages(hoard[count], PIECE_PAGES);
    return loader;
}

EFI_STATUS efi_main(EFI_HANDLE self, EFI_SYSTEM_TABLE *system_table) {
    InitializeLib(self, system_table);
    EFI_LOADED_IMAGE *image;
    BS->HandleProtocol(self, &LoadedImageProtocol, (void **)&image);
    EFI_HANDLE loader = load_high(self, FileDevicePath(image->DeviceHandle, u"\\EFI\\BOOT\\IBRIK.EFI"));
    BS->HandleProtocol(loader, &LoadedImageProtocol, (void **)&image);
    Print((uintptr_t)image->ImageBase > UINT32_MAX ? u"The loader is above 4 GiB.\n"
                                                   : u"The loader is low.\n");
    empty_page = allocate_page(EfiReservedMemoryType);
    falsify_acpi();
    use_five_levels();
    get_memory_map = BS->GetMemoryMap;
    exit_boot_services = BS->ExitBootServices;
    BS->GetMemoryMap = get_reversed_map;
    BS->ExitBootServices = exit_reluctantly;
    BS->SetWatchdogTimer = set_watchdog;
    RT->ResetSystem = fail_to_reset;
    return BS->StartImage(loader, NULL, NULL);
}
