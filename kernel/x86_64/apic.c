#include "kernel/x86_64/apic.h"

#include "kernel/page_table.h"
#include "kernel/panic.h"
#include "kernel/x86_64/device.h"
#include "kernel/x86_64/processor.h"
#include "kernel/x86_64/vectors.h"

// In units of 16 bytes of the xAPIC's page, and of one MSR of the x2APIC's block.
typedef enum {
    REGISTER_ID = 0x02,
    REGISTER_TASK_PRIORITY = 0x08,
    REGISTER_END_OF_INTERRUPT = 0x0B,
    REGISTER_SPURIOUS = 0x0F,
    REGISTER_COMMAND = 0x30,
    REGISTER_DESTINATION = 0x31,
    REGISTER_TIMER = 0x32,
    REGISTER_LOCAL_LINE_0 = 0x35,
    REGISTER_LOCAL_LINE_1 = 0x36,
    REGISTER_ERROR = 0x37,
    REGISTER_INITIAL_COUNT = 0x38,
    REGISTER_CURRENT_COUNT = 0x39,
    REGISTER_DIVIDER = 0x3E,
} Register;

enum { FIRST_X2APIC_MSR = 0x800, BASE_X2APIC = 1 << 10, BASE_ENABLED = 1 << 11, XAPIC_BROADCAST = 0xFF };
enum { SOFTWARE_ENABLED = 1 << 8, SEND_PENDING = 1 << 12, MASKED = 1 << 16, DEADLINE_MODE = 1 << 18 };
enum { DIVIDE_BY_4 = 1, SEND_POLL_LIMIT = 100000 };

static volatile uint32_t *xapic; // NULL in x2APIC mode

static uint32_t read_register(Register number) {
    return xapic ? xapic[(size_t)4 * number] : msr_read(FIRST_X2APIC_MSR + number);
}

static void write_register(Register number, uint32_t value) {
    if (xapic)
        xapic[(size_t)4 * number] = value;
    else
        msr_write(FIRST_X2APIC_MSR + number, value);
}

// Firmware that has turned x2APIC mode on may have locked it. A hypervisor handles it faster.
void apic_initialize(void) {
    uint64_t base = msr_read(MSR_APIC_BASE);
    if (base & BASE_X2APIC || (processor.has_x2apic && processor.has_hypervisor))
        return;
    xapic = device_map(base & PAGE_FRAME_MASK, SMALL_PAGE_SIZE, CACHING_NONE);
    if (!xapic)
        panic_out_of_memory();
}

void apic_enable(void) {
    // The way to x2APIC mode leads through xAPIC mode.
    msr_write(MSR_APIC_BASE, msr_read(MSR_APIC_BASE) | BASE_ENABLED);
    if (!xapic)
        msr_write(MSR_APIC_BASE, msr_read(MSR_APIC_BASE) | BASE_X2APIC);
    write_register(REGISTER_SPURIOUS, SOFTWARE_ENABLED | VECTOR_SPURIOUS);
    write_register(REGISTER_TASK_PRIORITY, 0);
    write_register(REGISTER_LOCAL_LINE_0, MASKED);
    write_register(REGISTER_LOCAL_LINE_1, MASKED);
    write_register(REGISTER_ERROR, MASKED | VECTOR_SPURIOUS);
    write_register(REGISTER_INITIAL_COUNT, 0);
    write_register(REGISTER_DIVIDER, DIVIDE_BY_4);
    write_register(REGISTER_TIMER, VECTOR_TIMER | (processor.has_deadline_timer ? DEADLINE_MODE : 0));
    __builtin_ia32_mfence(); // partner: the first write of the deadline (SDM volume 3, section 11.5.4.1)
}

uint32_t apic_id(void) {
    return read_register(REGISTER_ID) >> (xapic ? 24 : 0);
}

bool apic_can_address(uint32_t id) {
    return !xapic || id < XAPIC_BROADCAST;
}

void apic_send(uint32_t id, uint32_t command) {
    if (!xapic) {
        // This MSR is not ordered with earlier stores, which the receiver must see (section 11.12.3).
        __builtin_ia32_mfence();
        __builtin_ia32_lfence();
        msr_write(FIRST_X2APIC_MSR + REGISTER_COMMAND, (uint64_t)id << 32 | command);
        return;
    }
    bool were_enabled = interrupts_disable(); // a handler could send between the two writes
    for (unsigned polls = 0; !processor.has_hypervisor && polls < SEND_POLL_LIMIT; polls++)
        if (!(read_register(REGISTER_COMMAND) & SEND_PENDING))
            break;
    write_register(REGISTER_DESTINATION, id << 24);
    write_register(REGISTER_COMMAND, command);
    if (were_enabled)
        interrupts_enable();
}

void apic_end_interrupt(void) {
    write_register(REGISTER_END_OF_INTERRUPT, 0);
}

void apic_start_timer(uint32_t count) {
    write_register(REGISTER_INITIAL_COUNT, count);
}

uint32_t apic_timer_count(void) {
    return read_register(REGISTER_CURRENT_COUNT);
}
