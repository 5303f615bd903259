// Stands in for the JVM, and uses keyboards and USB disks as each line of its input says. Every answer ends
// with the line "done".
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/keyboard.h"
#include "drivers/usb/usb.h"
#include "kernel/files/file.h"
#include "kernel/panic.h"
#include "kernel/system.h"
#include "kernel/thread.h"
#include "kernel/x86_64/device.h"

enum { DISK_LIMIT = 8, COPIED_SIZE = 3 * BLOCK_TRANSFER_LIMIT };

static BlockDevice *disks[DISK_LIMIT];
static size_t disk_count;

static void note_disk(BlockDevice *disk, void *unused UNUSED) {
    ASSERT(disk_count < DISK_LIMIT);
    disks[disk_count++] = disk;
}

static Status search(PciFunction function) {
    return function.class_code == PCI_CLASS_XHCI ? usb_find_disks(function, note_disk, NULL) : STATUS_OK;
}

static void list_disks(void) {
    disk_count = 0;
    cpu_stop_world();
    Status status = pci_enumerate(search);
    cpu_resume_world();
    for (size_t i = 0; i < disk_count; i++)
        system_print(1, "%s, %lu sectors of %u\n", disks[i]->model, disks[i]->sector_count,
                     disks[i]->sector_size);
    if (status != STATUS_OK)
        system_print(1, "%s\n", strerror(status));
}

static Status copy_start_to_end(BlockDevice *disk, void *buffer) {
    size_t count = COPIED_SIZE / disk->sector_size, step = BLOCK_TRANSFER_LIMIT / disk->sector_size;
    for (size_t sector = 0; sector < count; sector += step) {
        RETURN_IF_FAILED(disk->operations->read(disk, sector, step, buffer));
        RETURN_IF_FAILED(disk->operations->write(disk, disk->sector_count - count + sector, step, buffer));
    }
    return disk->operations->flush(disk);
}

static void copy_on_each_disk(void) {
    void *buffer = device_allocate(BLOCK_TRANSFER_LIMIT);
    for (size_t i = 0; i < disk_count; i++) {
        cpu_stop_world();
        Status status = copy_start_to_end(disks[i], buffer);
        cpu_resume_world();
        system_print(1, "%s\n", status == STATUS_OK ? "copied" : strerror(status));
    }
    device_free(buffer, BLOCK_TRANSFER_LIMIT);
}

// Up to Enter. Repeats depend on how busy the host is, so they are left out.
static void show_keys(void) {
    for (KeyEvent event; keyboard_read(&event, clock_monotonic() + 60 * SECOND) && event.key != KEY_ENTER;) {
        bool is_plain = event.key >= ' ' && event.key <= '~' && !(event.modifiers & ~MODIFIER_SHIFT);
        if (!event.is_repeat)
            system_print(1, is_plain ? "%c" : "<%x+%x>", event.key, event.modifiers);
    }
    system_print(1, "\n");
}

static uint64_t disturbances(void) {
    CpuCounters counters = cpu_counters(HOUSEKEEPING_CPU);
    return counters.device_interrupts + counters.context_switches;
}

// The wait itself takes two switches. What the last command began may end during the first tries.
static void show_whether_quiet(void) {
    bool is_quiet = false;
    for (unsigned i = 0; i < 10 && !is_quiet; i++) {
        uint64_t before = disturbances(), end = clock_monotonic() + 600 * MILLISECOND;
        thread_park(end);
        is_quiet = clock_monotonic() >= end && disturbances() - before <= 2;
    }
    system_print(1, is_quiet ? "quiet\n" : "disturbed\n");
}

static void describe(void) {
    keyboard_start();
    keyboard_describe(1);
    usb_describe(1);
}

static bool read_line(char *line, size_t size) {
    for (size_t length = 0, count; length < size; length++) {
        if (file_read(0, &line[length], 1, &count) != STATUS_OK || count == 0)
            return false;
        if (line[length] == '\n') {
            line[length] = '\0';
            return true;
        }
    }
    return false;
}

_Noreturn void program_main(const Launch *launch UNUSED) {
    static const struct {
        const char *name;
        void (*run)(void);
    } commands[] = {{"start", keyboard_start}, {"describe", describe},      {"keys", show_keys},
                    {"disks", list_disks},     {"copy", copy_on_each_disk}, {"idle", show_whether_quiet}};
    for (char line[32]; read_line(line, sizeof line); system_print(1, "done\n"))
        for (size_t i = 0; i < COUNT_OF(commands); i++)
            if (strcmp(line, commands[i].name) == 0)
                commands[i].run();
    system_exit(0);
}
