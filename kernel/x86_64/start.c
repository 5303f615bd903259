// From the loader to kernel_main, on the first core.
#include "kernel/address_space.h"
#include "kernel/context.h"
#include "kernel/machine.h"
#include "kernel/page_table.h"
#include "kernel/symbols.h"
#include "kernel/system.h"
#include "kernel/x86_64/apic.h"
#include "kernel/x86_64/emulated_tlb.h"
#include "kernel/x86_64/iommu.h"
#include "kernel/x86_64/memory_map.h"
#include "kernel/x86_64/port.h"
#include "kernel/x86_64/processor.h"
#include "kernel/x86_64/time.h"

#define HIGH_ARENA_START (1024 * GIB)
#define REAL_MODE_RAM_END (640 * KIB)
enum { RANGE_LIMIT = 512 };

Handover handover;
Madt madt;
uintptr_t cpus_start_page;

// Firmware is known to write to the first megabyte after boot, so the allocator does not get it.
static void take_over_memory(void) {
    PhysicalRange ranges[RANGE_LIMIT];
    FirmwareMap map = {(void *)(DIRECT_MAP_START + handover.memory_map), handover.memory_map_size,
                       handover.descriptor_size};
    if (memory_map_free_ranges(map, (PhysicalRange){SMALL_PAGE_SIZE, REAL_MODE_RAM_END}, ranges, 1))
        cpus_start_page = ranges[0].end - SMALL_PAGE_SIZE;
    size_t count = memory_map_free_ranges(map, (PhysicalRange){MIB, DIRECT_MAP_SIZE}, ranges, RANGE_LIMIT);
    physical_initialize(DIRECT_MAP_START, ranges, count);
    address_space_initialize(LOW_ARENA_END, HIGH_ARENA_START);
}

// The firmware's stack, descriptor tables and page tables are all left before their memory is taken.
_Noreturn void start_first_cpu(const Handover *from_loader) {
    static DescriptorTables tables;
    handover = *from_loader;
    physical_direct_map = DIRECT_MAP_START;
    page_table_root = handover.page_table_root;
    processor_detect();
    descriptors_initialize();
    Core *core = core_prepare();
    cpus_enter(core, &tables);
    core_add(core);
    symbols_initialize(physical_to_pointer(handover.kernel_file), 0);
    context_initialize();
    take_over_memory();
    devices_start_early();

    acpi_initialize(handover.acpi_root_pointer);
    madt_parse(acpi_find("APIC"), &madt);
    iommu_turn_off();
    device_mask_all_lines();
    apic_initialize();
    cpus_enable_apic();
    time_initialize();
    thread_block_choose_canary();
    emulated_tlb_initialize();
    emulated_tlb_enlarge();
    interrupts_enable();
    kernel_main();
}
