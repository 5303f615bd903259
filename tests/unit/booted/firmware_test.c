// Firmware that QEMU does not have, as synthetic tables and a model of boot services.
#include <string.h>

#include "boot/exit.h"
#include "kernel/x86_64/madt.h"
#include "kernel/x86_64/memory_map.h"
#include "kernel/x86_64/time.h"
#include "tests/unit/test.h"

typedef struct {
    MemoryDescriptor descriptor;
    uint64_t padding;
} LongDescriptor;

#define RANGE(kind, first_page, pages, flags)   \
    {                                           \
        {.type = (kind),                        \
         .start = (first_page)*SMALL_PAGE_SIZE, \
         .page_count = (pages),                 \
         .attributes = (flags)},                \
            -1                                  \
    }

TEST(a_disorderly_memory_map_is_sorted_and_clipped) {
    static const LongDescriptor descriptors[] = {
        RANGE(MEMORY_CONVENTIONAL, 100, 50, MEMORY_WRITE_BACK),
        RANGE(MEMORY_RESERVED, 120, 10, 0),
        RANGE(MEMORY_RESERVED, 105, 0, 0),
        RANGE(MEMORY_BOOT_SERVICES_DATA, 10, 20, MEMORY_WRITE_BACK),
        RANGE(MEMORY_BOOT_SERVICES_CODE, 0, 15, MEMORY_WRITE_BACK),
        RANGE(MEMORY_LOADER_DATA, 30, 5, MEMORY_WRITE_BACK),
        RANGE(MEMORY_CONVENTIONAL, 40, 5, 0),
        RANGE(MEMORY_CONVENTIONAL, 50, 5, MEMORY_WRITE_BACK | MEMORY_SPECIFIC_PURPOSE),
        RANGE(MEMORY_BOOT_SERVICES_DATA, 60, 5, MEMORY_WRITE_BACK | MEMORY_RUNTIME),
        RANGE(MEMORY_CONVENTIONAL, 900, UINT64_MAX, MEMORY_WRITE_BACK),
    };
    static const size_t expected[][2] = {{1, 30}, {100, 120}, {130, 150}, {900, 1000}};
    FirmwareMap map = {descriptors, sizeof descriptors, sizeof *descriptors};
    PhysicalRange bounds = {SMALL_PAGE_SIZE, 1000 * SMALL_PAGE_SIZE}, ranges[8];
    REQUIRE(memory_map_free_ranges(map, bounds, ranges, COUNT_OF(ranges)) == COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        CHECK_EQUAL(ranges[i].start, expected[i][0] * SMALL_PAGE_SIZE);
        CHECK_EQUAL(ranges[i].end, expected[i][1] * SMALL_PAGE_SIZE);
    }
    CHECK_EQUAL(memory_map_free_ranges(map, bounds, ranges, 2), 2);
}

#define WORD(value) (value) & 0xFF, (value) >> 8 & 0xFF, 0, 0
#define LOCAL_APIC(id, flags) 0, 8, 0, id, WORD(flags)
#define LOCAL_X2APIC(id, flags) 9, 16, 0, 0, WORD(id), WORD(flags), WORD(0)
#define IO_APIC(address, first_line) 1, 12, 0, 0, WORD(address), WORD(first_line)
#define OVERRIDE(line, global_line, flags) 2, 10, 0, line, WORD(global_line), flags, 0

static const Madt *parse(const uint8_t *entries, size_t size) {
    static struct {
        AcpiTable header;
        uint8_t fixed_fields[8], entries[256];
    } table;
    static Madt parsed;
    memcpy(table.entries, entries, size);
    table.header.length = sizeof table.header + sizeof table.fixed_fields + size;
    madt_parse(&table.header, &parsed);
    return &parsed;
}

TEST(only_enabled_cores_are_listed_and_each_once) {
    enum { ENABLED = 1, MAY_COME_ONLINE = 2 };
    static const uint8_t entries[] = {
        LOCAL_APIC(4, ENABLED),   LOCAL_APIC(5, 0),           LOCAL_APIC(0xFF, ENABLED),
        LOCAL_X2APIC(4, ENABLED), LOCAL_X2APIC(300, ENABLED), LOCAL_X2APIC(301, MAY_COME_ONLINE),
    };
    const Madt *parsed = parse(entries, sizeof entries);
    CHECK(parsed->cpu_count == 2 && parsed->apic_ids[0] == 4 && parsed->apic_ids[1] == 300);
}

TEST(legacy_lines_follow_their_overrides) {
    static const uint8_t entries[] = {IO_APIC(0x1000, 24), OVERRIDE(0, 2, 0), OVERRIDE(9, 25, 0xF),
                                      OVERRIDE(99, 1, 0)};
    const Madt *parsed = parse(entries, sizeof entries);
    const LegacyLine *lines = parsed->legacy_lines;
    CHECK(parsed->io_apic_count == 1 && parsed->io_apics[0].first_line == 24);
    CHECK(lines[0].global_line == 2 && lines[1].global_line == 1 && !lines[0].is_active_low);
    CHECK(lines[9].global_line == 25 && lines[9].is_active_low && lines[9].is_level_triggered);
}

TEST(a_damaged_table_is_read_as_far_as_it_is_sound) {
    static const uint8_t endless[] = {LOCAL_APIC(1, 1), 7, 0, LOCAL_APIC(2, 1)};
    static const uint8_t cut_short[] = {LOCAL_APIC(1, 1), LOCAL_X2APIC(2, 1)};
    CHECK_EQUAL(parse(endless, sizeof endless)->cpu_count, 1);
    CHECK_EQUAL(parse(cut_short, sizeof cut_short - 1)->cpu_count, 1);
    Madt absent;
    madt_parse(NULL, &absent);
    CHECK_EQUAL(absent.cpu_count, 0);
}

TEST(calendar_times_become_seconds) {
    CHECK_EQUAL(time_seconds_since_1970((CalendarTime){1970, 1, 1, 0, 0, 0}), 0);
    CHECK_EQUAL(time_seconds_since_1970((CalendarTime){1900, 1, 1, 0, 0, 0}), 0);
    CHECK_EQUAL(time_seconds_since_1970((CalendarTime){2024, 2, 29, 23, 59, 59}), 1709251199);
    CHECK_EQUAL(time_seconds_since_1970((CalendarTime){2100, 3, 1, 0, 0, 0}), 4107542400);
}

// The map changes after each of the first few readings. Any other service would be a call through NULL.
static UINTN current_key, changes_left;

static EFI_STATUS EFIAPI get_map(UINTN *size, UNUSED EFI_MEMORY_DESCRIPTOR *descriptors, UINTN *key,
                                 UNUSED UINTN *descriptor_size, UNUSED UINT32 *version) {
    UINTN needed = 1000 + current_key;
    EFI_STATUS status = *size < needed ? EFI_BUFFER_TOO_SMALL : EFI_SUCCESS;
    *size = needed;
    *key = current_key;
    if (changes_left > 0) {
        changes_left--;
        current_key++;
    }
    return status;
}

static EFI_STATUS EFIAPI exit_services(UNUSED EFI_HANDLE image, UINTN key) {
    return key == current_key ? EFI_SUCCESS : EFI_INVALID_PARAMETER;
}

static EFI_STATUS exit_despite(UINTN changes) {
    EFI_BOOT_SERVICES services = {.GetMemoryMap = get_map, .ExitBootServices = exit_services};
    current_key = 0;
    changes_left = changes;
    return exit_boot_services(&services, NULL, &(MemoryMap){.capacity = 2000});
}

TEST(leaving_boot_services_is_retried_but_not_for_ever) {
    CHECK_EQUAL(exit_despite(3), EFI_SUCCESS);
    CHECK_EQUAL(exit_despite(UINT32_MAX), EFI_INVALID_PARAMETER);
}
