// The local APIC's driver against a model of x2APIC mode (Intel SDM volume 3, section 11.12), which QEMU's
// emulator lacks. The driver is compiled here with the model in place of the processor.
#include "kernel/x86_64/device.h"
#include "kernel/x86_64/processor.h"
#include "tests/unit/test.h"

enum { ENABLED = 1 << 11, EXTENDED = 1 << 10, FIRST_MSR = 0x800, MSR_COUNT = 0x40 };
enum {
    ID = 0x02,
    END_OF_INTERRUPT = 0x0B,
    SPURIOUS = 0x0F,
    COMMAND = 0x30,
    DESTINATION = 0x31,
    COUNT = 0x39
};

static struct {
    ProcessorFeatures features;
    uint64_t base, registers[MSR_COUNT];
    uint32_t page[1024];
    unsigned command_count, mapping_count;
} model;

// Each failed check is a general protection fault.
static uint64_t *model_register(uint32_t number) {
    static uint64_t nowhere;
    bool exists = CHECK(model.base & EXTENDED) && CHECK(number - FIRST_MSR < MSR_COUNT) &&
                  CHECK(number != FIRST_MSR + DESTINATION);
    return exists ? &model.registers[number - FIRST_MSR] : &nowhere;
}

static uint64_t model_read(uint32_t number) {
    CHECK(number != FIRST_MSR + END_OF_INTERRUPT);
    return number == MSR_APIC_BASE ? model.base : *model_register(number);
}

static void model_write(uint32_t number, uint64_t value) {
    if (number == MSR_APIC_BASE) {
        CHECK(!(value & EXTENDED) || (model.base & value & ENABLED)); // only by way of xAPIC mode
        CHECK(!(model.base & EXTENDED) || value & EXTENDED);          // and never back
        model.base = value;
        return;
    }
    uint32_t index = number - FIRST_MSR;
    CHECK(index != ID && index != COUNT && (index != END_OF_INTERRUPT || value == 0));
    CHECK(index == COMMAND || value <= UINT32_MAX);
    model.command_count += index == COMMAND;
    *model_register(number) = value;
}

static void *model_map(UNUSED uint64_t address, UNUSED size_t size, UNUSED Caching caching) {
    model.mapping_count++;
    return model.page;
}

#define processor model.features
#define msr_read model_read
#define msr_write model_write
#define device_map model_map
#define interrupts_disable() false
#include "kernel/x86_64/apic.c" // NOLINT(bugprone-suspicious-include)

static void start(uint64_t base, ProcessorFeatures features) {
    model = (typeof(model)){.features = features, .base = 0xFEE00000 | base};
    xapic = NULL;
    apic_initialize();
    apic_enable();
}

TEST(x2apic_mode_that_the_firmware_chose_is_kept_and_has_wide_ids) {
    start(ENABLED | EXTENDED, (ProcessorFeatures){.has_x2apic = true});
    model.registers[ID] = 0x12345;
    CHECK(model.mapping_count == 0 && model.registers[SPURIOUS] & 1 << 8);
    CHECK_EQUAL(apic_id(), 0x12345);
    CHECK(apic_can_address(0xFF) && apic_can_address(0x10000));
    apic_send(0x10002, APIC_START_UP | 0x9F);
    CHECK_EQUAL(model.command_count, 1);
    CHECK_EQUAL(model.registers[COMMAND], 0x000100020000469F);
    apic_end_interrupt();
    apic_start_timer(1000);
    model.registers[COUNT] = 400;
    CHECK_EQUAL(apic_timer_count(), 400);
}

TEST(another_core_follows_the_first_into_x2apic_mode) {
    start(ENABLED | EXTENDED, (ProcessorFeatures){.has_x2apic = true});
    for (uint64_t base = 0; base <= ENABLED; base += ENABLED) {
        model.base = 0xFEE00000 | base;
        apic_enable();
        CHECK_EQUAL(model.base, 0xFEE00000 | ENABLED | EXTENDED);
    }
}

TEST(a_real_pc_in_xapic_mode_stays_there) {
    start(ENABLED, (ProcessorFeatures){.has_x2apic = true});
    model.page[4 * ID] = 7 << 24;
    CHECK(!(model.base & EXTENDED) && apic_id() == 7 && !apic_can_address(0xFF));
    apic_send(9, APIC_NMI);
    CHECK(model.page[4 * DESTINATION] == 9 << 24 && model.page[4 * COMMAND] == APIC_NMI);
}
