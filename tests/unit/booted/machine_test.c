// What the x86-64 port has made of the machine that it is running on.
#include <stdatomic.h>
#include <string.h>

#include "kernel/clock.h"
#include "kernel/page_table.h"
#include "kernel/physical.h"
#include "kernel/x86_64/apic.h"
#include "kernel/x86_64/device.h"
#include "kernel/x86_64/port.h"
#include "kernel/x86_64/processor.h"
#include "tests/unit/test.h"
#include "tests/unit/threads.h"

// ExitBootServices clears these fields of the system table (UEFI 2.10, section 7.4.6).
TEST(boot_services_are_gone) {
    enum { CONSOLE_OUTPUT = 8, RUNTIME_SERVICES = 11, BOOT_SERVICES = 12 };
    const uint64_t *system_table = physical_to_pointer(handover.system_table);
    CHECK(memcmp(system_table, "IBI SYST", 8) == 0 && system_table[RUNTIME_SERVICES]);
    CHECK(!system_table[BOOT_SERVICES] && !system_table[CONSOLE_OUTPUT]);
}

TEST(the_kernel_runs_in_ring_0_on_its_own_page_tables) {
    uint16_t code_selector;
    __asm__("mov %%cs, %0" : "=r"(code_selector));
    CHECK_EQUAL(code_selector & 3, 0);
    CHECK_EQUAL(cr3_read(), handover.cr3);
    CHECK(!page_table_find(NULL, NULL));
    CHECK(!(*page_table_find(apic_id, NULL) & (PAGE_WRITABLE | PAGE_NO_EXECUTE)));
    CHECK(*page_table_find(&handover, NULL) & PAGE_NO_EXECUTE);
}

// On a small machine this covers all that the firmware had, so anything still in use there would now fail.
// The frames are chained through their first word.
TEST(free_memory_is_free) {
    uintptr_t chain = 0;
    size_t budget = 128 * MIB;
    for (uintptr_t frame; budget > 0 && (frame = physical_allocate(SMALL_PAGE_SIZE, SMALL_PAGE_SIZE));
         budget -= SMALL_PAGE_SIZE) {
        *(uintptr_t *)memset(physical_to_pointer(frame), 0xCC, SMALL_PAGE_SIZE) = chain;
        chain = frame;
    }
    cpu_stop_world();
    cpu_resume_world();
    test_nap();
    while (chain) {
        const uint8_t *bytes = physical_to_pointer(chain);
        REQUIRE(bytes[SMALL_PAGE_SIZE - 1] == 0xCC);
        uintptr_t next = *(const uintptr_t *)bytes;
        physical_free(chain, SMALL_PAGE_SIZE);
        chain = next;
    }
}

typedef struct {
    uint64_t cr0, cr4, page_attributes;
    uint32_t apic_id;
} Configuration;

static void read_configuration(UNUSED unsigned worker, void *configurations) {
    ((Configuration *)configurations)[cpu_current()->index] =
        (Configuration){cr0_read(), cr4_read(), msr_read(MSR_PAGE_ATTRIBUTES), apic_id()};
}

TEST(every_enabled_core_runs_and_all_are_set_up_alike) {
    static Configuration configurations[CPU_LIMIT];
    CHECK_EQUAL(cpu_count(), madt.cpu_count);
    cpu_stop_world();
    cpu_run_stopped(cpu_count(), read_configuration, configurations);
    cpu_resume_world();
    for (unsigned index = 0; index < cpu_count(); index++) {
        CHECK(memcmp(&configurations[index], configurations, offsetof(Configuration, apic_id)) == 0);
        CHECK_EQUAL(configurations[index].apic_id, cpus_apic_id(index));
    }
}

static void count_interrupt(void *count) {
    ++*(atomic_uint *)count;
}

TEST(a_message_interrupt_runs_its_handler) {
    static atomic_uint count;
    unsigned number;
    REQUIRE(interrupt_allocate(&number, count_interrupt, &count) == STATUS_OK);
    MessageInterrupt message = device_message_interrupt(number);
    apic_send(message.address >> 12 & 0xFF, message.data);
    while (count == 0)
        test_nap();
    CHECK_EQUAL(count, 1);
}

// A 16550 interrupts as soon as it is told to report that it has nothing to send.
TEST(a_legacy_line_runs_its_handler) {
    enum { SERIAL_LINE = 4, INTERRUPT_ENABLE = 0x3F9, MODEM_CONTROL = 0x3FC, WHEN_EMPTY = 2, OUTPUT_2 = 8 };
    static atomic_uint count;
    unsigned number;
    REQUIRE(interrupt_allocate(&number, count_interrupt, &count) == STATUS_OK);
    REQUIRE(device_route_legacy_interrupt(SERIAL_LINE, number) == STATUS_OK);
    port_write8(MODEM_CONTROL, port_read8(MODEM_CONTROL) | OUTPUT_2);
    port_write8(INTERRUPT_ENABLE, WHEN_EMPTY);
    while (count == 0)
        test_nap();
    port_write8(INTERRUPT_ENABLE, 0);
    CHECK_EQUAL(count, 1);
}

static bool never(UNUSED void *argument) {
    return false;
}

TEST(a_silent_device_costs_a_time_out) {
    uint64_t deadline = clock_monotonic() + 3 * MILLISECOND;
    CHECK(!interrupt_wait_until(never, NULL, deadline));
    CHECK(clock_monotonic() >= deadline);
}

TEST(a_device_sees_a_stack_page_that_was_never_touched) {
    volatile char *bottom = (char *)thread_current()->stack_low + SMALL_PAGE_SIZE + 7;
    CHECK(!virtual_is_committed((char *)bottom));
    *(char *)physical_to_pointer(device_physical_address((char *)bottom)) = 42;
    CHECK_EQUAL(*bottom, 42);
}

// TCG has zero in every register that it lacks, but for those of the x2APIC, if it has one.
TEST(a_register_that_may_be_missing_can_be_tried) {
    enum { RESERVED_X2APIC_REGISTER = 0x800 };
    uint64_t value = 0;
    CHECK(msr_try_read(MSR_APIC_BASE, &value));
    CHECK_EQUAL(value, msr_read(MSR_APIC_BASE));
    CHECK(!processor.has_x2apic || !msr_try_read(RESERVED_X2APIC_REGISTER, &value));
}
