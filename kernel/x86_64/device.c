#include "kernel/x86_64/device.h"

#include <errno.h>
#include <string.h>

#include "kernel/page_table.h"
#include "kernel/panic.h"
#include "kernel/physical.h"
#include "kernel/x86_64/port.h"

enum { FIRST_PIC_MASK_PORT = 0x21, SECOND_PIC_MASK_PORT = 0xA1 };
// The 82093AA's data sheet, section 3. A register is chosen at one address, and accessed at another.
enum { IO_APIC_SELECT = 0, IO_APIC_WINDOW = 4, IO_APIC_VERSION = 1, IO_APIC_FIRST_ROUTE = 0x10 };
enum { ROUTE_AS_NMI = 4 << 8, ROUTE_ACTIVE_LOW = 1 << 13, ROUTE_MASKED = 1 << 16 };
#define MESSAGE_ADDRESS 0xFEE00000

static struct {
    volatile uint32_t *registers;
    unsigned line_count;
} io_apics[IO_APIC_LIMIT];

static SpinLock io_apic_lock;

void *device_map(uint64_t address, size_t size, Caching caching) {
    // processor.c gives these bits their meaning.
    static const PageEntry attributes[] = {[CACHING_NONE] = PAGE_CACHE_DISABLE | PAGE_WRITE_THROUGH,
                                           [CACHING_WRITE_COMBINING] = PAGE_WRITE_THROUGH,
                                           [CACHING_WRITE_BACK] = 0};
    size_t offset = address % SMALL_PAGE_SIZE, mapped_size = align_up(offset + size, SMALL_PAGE_SIZE);
    char *start = virtual_reserve(mapped_size);
    if (!start)
        return NULL;
    page_table_lock();
    page_table_map((uintptr_t)start, mapped_size,
                   (address - offset) | page_table_flags(PROTECT_READ | PROTECT_WRITE) | attributes[caching]);
    page_table_unlock();
    return start + offset;
}

void *device_allocate(size_t size) {
    uintptr_t frames = physical_allocate(align_up(size, SMALL_PAGE_SIZE), SMALL_PAGE_SIZE);
    return frames ? memset(physical_to_pointer(frames), 0, size) : NULL;
}

void device_free(void *memory, size_t size) {
    physical_free(physical_from_pointer(memory), align_up(size, SMALL_PAGE_SIZE));
}

uint64_t device_physical_address(const void *pointer) {
    if (physical_from_pointer(pointer) < DIRECT_MAP_SIZE)
        return physical_from_pointer(pointer);
    (void)*(const volatile char *)pointer;
    size_t page_size;
    const PageEntry *entry = page_table_find(pointer, &page_size);
    return (*entry & PAGE_FRAME_MASK) + (uintptr_t)pointer % page_size;
}

MessageInterrupt device_message_interrupt(unsigned number) {
    return (MessageInterrupt){MESSAGE_ADDRESS | cpus_apic_id(HOUSEKEEPING_CPU) << 12,
                              VECTOR_FIRST_DEVICE + number};
}

static void write_route(volatile uint32_t *registers, unsigned line, uint32_t route) {
    spin_lock(&io_apic_lock);
    registers[IO_APIC_SELECT] = IO_APIC_FIRST_ROUTE + 2 * line + 1;
    registers[IO_APIC_WINDOW] = cpus_apic_id(HOUSEKEEPING_CPU) << 24;
    registers[IO_APIC_SELECT] = IO_APIC_FIRST_ROUTE + 2 * line;
    registers[IO_APIC_WINDOW] = route;
    spin_unlock(&io_apic_lock);
}

void device_mask_all_lines(void) {
    port_write8(FIRST_PIC_MASK_PORT, 0xFF);
    port_write8(SECOND_PIC_MASK_PORT, 0xFF);
    for (unsigned i = 0; i < madt.io_apic_count; i++) {
        volatile uint32_t *registers = device_map(madt.io_apics[i].address, SMALL_PAGE_SIZE, CACHING_NONE);
        if (!registers)
            panic_out_of_memory();
        registers[IO_APIC_SELECT] = IO_APIC_VERSION;
        io_apics[i].registers = registers;
        io_apics[i].line_count = (registers[IO_APIC_WINDOW] >> 16 & 0xFF) + 1;
        for (unsigned line = 0; line < io_apics[i].line_count; line++)
            write_route(registers, line, ROUTE_MASKED);
    }
}

// A level-triggered line would interrupt without end, since its handler runs only later.
static Status route_legacy_line(unsigned line, uint32_t route) {
    if (line >= LEGACY_LINE_COUNT || madt.legacy_lines[line].is_level_triggered)
        return ENOTSUP;
    LegacyLine legacy = madt.legacy_lines[line];
    for (unsigned i = 0; i < madt.io_apic_count; i++) {
        unsigned pin = legacy.global_line - madt.io_apics[i].first_line;
        if (pin < io_apics[i].line_count) {
            write_route(io_apics[i].registers, pin, route | (legacy.is_active_low ? ROUTE_ACTIVE_LOW : 0));
            return STATUS_OK;
        }
    }
    return ENODEV;
}

Status device_route_legacy_interrupt(unsigned line, unsigned number) {
    return route_legacy_line(line, VECTOR_FIRST_DEVICE + number);
}

Status device_route_legacy_nmi(unsigned line) {
    return route_legacy_line(line, ROUTE_AS_NMI);
}
