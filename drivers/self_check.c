#include "drivers/self_check.h"

#include <cpuid.h>
#include <inttypes.h>
#include <unistd.h>

#include "drivers/disks/disks.h"

#include "drivers/keyboard.h"
#include "drivers/pci.h"
#include "drivers/screen/screen.h"
#include "drivers/serial.h"
#include "drivers/smbios.h"
#include "drivers/usb/usb.h"
#include "kernel/clock.h"
#include "kernel/hardware_counters.h"
#include "kernel/system.h"
#include "kernel/x86_64/device.h"
#include "kernel/x86_64/memory_map.h"
#include "kernel/x86_64/port.h"
#include "kernel/x86_64/processor.h"
#include "kernel/x86_64/time.h"

#define PRINT(...) system_print(STDOUT_FILENO, __VA_ARGS__)
#define TRIAL_SLEEP (20 * MILLISECOND)

static const char *yes_or_no(bool holds) {
    return holds ? "yes" : "no";
}

// Serial numbers are left out, since the report is meant to be passed on.
static void print_names_from_smbios(void) {
    enum { MAKER = 4, PRODUCT = 5, VERSION = 5, RELEASE_DATE = 8 };
    const uint8_t *entry = handover.smbios_entry
                               ? device_map(handover.smbios_entry, SMBIOS_ENTRY_SIZE, CACHING_WRITE_BACK)
                               : NULL;
    SmbiosPlace place = entry ? smbios_locate(entry) : (SmbiosPlace){0};
    size_t size = MIN(place.size, MIB);
    const uint8_t *table = size ? device_map(place.address, size, CACHING_WRITE_BACK) : NULL;
    if (!table) {
        PRINT("SMBIOS: none\n");
        return;
    }
    PRINT("Machine: %s %s\n", smbios_string(table, size, SMBIOS_SYSTEM, MAKER),
          smbios_string(table, size, SMBIOS_SYSTEM, PRODUCT));
    PRINT("Board: %s %s\n", smbios_string(table, size, SMBIOS_BOARD, MAKER),
          smbios_string(table, size, SMBIOS_BOARD, PRODUCT));
    PRINT("Firmware release: %s %s\n", smbios_string(table, size, SMBIOS_FIRMWARE, VERSION),
          smbios_string(table, size, SMBIOS_FIRMWARE, RELEASE_DATE));
}

static void print_firmware(void) {
    static const char *const signatures[] = {"APIC", "FACP", "HPET", "MCFG", "SRAT", "DMAR", "IVRS", "WDAT"};
    unsigned minor = handover.uefi_revision & 0xFFFF;
    PRINT("UEFI %u.%u.%u by %s, revision %#x\n", handover.uefi_revision >> 16, minor / 10, minor % 10,
          handover.firmware_vendor, handover.firmware_revision);
    print_names_from_smbios();
    PRINT("ACPI tables:");
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (acpi_find(signatures[i]))
            PRINT(" %s", signatures[i]);
    PRINT("%s\n", handover.acpi_root_pointer ? "" : " none");
}

static void print_processor_model(void) {
    unsigned unused, vendor[4] = {0}, signature;
    __cpuid(0, unused, vendor[0], vendor[2], vendor[1]);
    __cpuid(1, signature, unused, unused, unused);
    char name[PROCESSOR_NAME_SIZE];
    processor_name(name);
    PRINT("%s (%s, signature %#x)\n", name, (const char *)vendor, signature);
}

static void answer(UNUSED unsigned worker, void *count) {
    ++*(atomic_uint *)count;
}

static void print_processors(void) {
    enum { X2APIC_MODE = 1 << 10 };
    print_processor_model();
    PRINT("Cores: %u running of %u listed; APIC ids", cpu_count(), madt.cpu_count);
    for (unsigned i = 0; i < cpu_count(); i++)
        PRINT(" %u", cpus_apic_id(i));
    PRINT("\nAPIC mode: %s; I/O APICs: %u\n", msr_read(MSR_APIC_BASE) & X2APIC_MODE ? "x2APIC" : "xAPIC",
          madt.io_apic_count);
    PRINT("XSAVE: %s; RDRAND: %s; five-level paging: %s; hypervisor: %s\n", yes_or_no(processor.has_xsave),
          yes_or_no(processor.has_rdrand), yes_or_no(cr4_read() & CR4_FIVE_LEVELS),
          processor.is_emulated ? "QEMU's TCG" : yes_or_no(processor.has_hypervisor));
    atomic_uint answers = 0;
    uint64_t start = clock_monotonic();
    cpu_stop_world();
    cpu_run_stopped(cpu_count(), answer, &answers);
    cpu_resume_world();
    PRINT("A call to every core: %u answered in %" PRIu64 " us\n", answers,
          (clock_monotonic() - start) / MICROSECOND);
}

static const char *name_of_memory(uint32_t type) {
    static const char *const names[] = {"reserved",   "loader code",  "loader data",  "boot code",
                                        "boot data",  "runtime code", "runtime data", "free",
                                        "unusable",   "ACPI tables",  "ACPI storage", "device",
                                        "port space", "PAL code",     "persistent",   "unaccepted"};
    return type < COUNT_OF(names) ? names[type] : "vendor's";
}

static void print_memory(void) {
    PRINT("RAM: %zu MB usable, %zu MB free\n", physical_total_bytes() / MIB, physical_free_bytes() / MIB);
    const char *map = physical_to_pointer(handover.memory_map);
    for (size_t at = 0; at + handover.descriptor_size <= handover.memory_map_size;
         at += handover.descriptor_size) {
        const MemoryDescriptor *entry = (const void *)(map + at);
        PRINT("%012" PRIx64 " %10" PRIu64 " KB  %-12s  %#" PRIx64 "\n", entry->start,
              entry->page_count * SMALL_PAGE_SIZE / KIB, name_of_memory(entry->type), entry->attributes);
    }
}

static void print_timers(void) {
    enum { INVARIANT_TIME_STAMP = 1 << 8 };
    unsigned unused, power_management = 0;
    __get_cpuid(0x80000007, &unused, &unused, &unused, &power_management);
    uint64_t start = clock_monotonic(), start_cycles = time_stamp_read();
    while (clock_monotonic() < start + TRIAL_SLEEP)
        thread_park(start + TRIAL_SLEEP);
    uint64_t slept = clock_monotonic() - start, cycles = time_stamp_read() - start_cycles;
    PRINT("Time stamp counter: %.1f MHz; by the firmware's Stall, %.1f MHz\n",
          (double)cycles * 1e3 / (double)slept, (double)handover.time_stamp_frequency / 1e6);
    PRINT("Its rate is constant: %s; the cores agreed on it: %s\n",
          yes_or_no(power_management & INVARIANT_TIME_STAMP), yes_or_no(!time_counters_disagreed()));
    PRINT("APIC timer: %s mode; a sleep of %" PRIu64 " ms ended %" PRIu64 " us late\n",
          processor.has_deadline_timer ? "deadline" : "one-shot", TRIAL_SLEEP / MILLISECOND,
          (slept - TRIAL_SLEEP) / MICROSECOND);
    CalendarTime time = handover.time;
    PRINT("Calendar at boot: %04u-%02u-%02u %02u:%02u:%02u\n", time.year, time.month, time.day, time.hour,
          time.minute, time.second);
}

static void print_counters(void) {
    static const char *const names[HARDWARE_COUNTER_COUNT] = {[HARDWARE_CYCLES] = "Cycles",
                                                              [HARDWARE_INSTRUCTIONS] = "Instructions",
                                                              [HARDWARE_CACHE_MISSES] = "Cache misses",
                                                              [HARDWARE_TLB_MISSES] = "TLB misses",
                                                              [HARDWARE_SMIS] =
                                                                  "System management interrupts"};
    unsigned available = hardware_counters_start();
    for (HardwareCounter counter = 0; counter < HARDWARE_COUNTER_COUNT; counter++)
        PRINT("%s: %s\n", names[counter], available >> counter & 1 ? "available" : "unavailable");
}

static void print_console(void) {
    const BootFramebuffer *found = &handover.framebuffer;
    if (found->address)
        PRINT("Framebuffer: %ux%u at %#" PRIx64 ", pitch %u, %u bytes a pixel, masks %x %x %x%s\n",
              found->width, found->height, found->address, found->pitch, found->pixel_size, found->red_mask,
              found->green_mask, found->blue_mask, screen_exists() ? "" : "; not usable");
    else
        PRINT("Framebuffer: none\n");
    PRINT("Serial port: %s\n", yes_or_no(serial_exists()));
    keyboard_start();
    keyboard_describe(STDOUT_FILENO);
}

static const char *name_of_class(uint32_t class_code) {
    static const char *const names[] = {
        "unclassified",  "storage", "network", "display",         "multimedia", "memory",     "bridge",
        "communication", "system",  "input",   "docking station", "processor",  "serial bus", "wireless"};
    switch (class_code) {
    case PCI_CLASS_AHCI: return "AHCI";
    case PCI_CLASS_NVME: return "NVMe";
    case PCI_CLASS_XHCI: return "xHCI";
    default: return class_code >> 16 < COUNT_OF(names) ? names[class_code >> 16] : "other";
    }
}

static Status print_function(PciFunction function) {
    PRINT("%04x:%02x:%02x.%u  %04x:%04x  class %06x  %s\n", function.segment, function.bus, function.device,
          function.function, function.vendor_id, function.device_id, function.class_code,
          name_of_class(function.class_code));
    return STATUS_OK;
}

static void print_pci(void) {
    pci_enumerate_all(print_function);
}

static void print_usb(void) {
    usb_describe(STDOUT_FILENO);
}

static void print_disks(void) {
    disks_describe(STDOUT_FILENO);
}

// The long map comes first, which leaves the most on the screen. Devices come last, as they might hang.
void self_check_print(void) {
    static const struct {
        const char *title;
        void (*print)(void);
    } sections[] = {{"Memory", print_memory},         {"PCI", print_pci},       {"Firmware", print_firmware},
                    {"Processors", print_processors}, {"Timers", print_timers}, {"Counters", print_counters},
                    {"Console", print_console},       {"USB", print_usb},       {"Disks", print_disks}};
    PRINT("Ibrik's self-check\n");
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        PRINT("\n== %s ==\n", sections[i].title);
        sections[i].print();
    }
    PRINT("\nEnd of the self-check.\n");
}
