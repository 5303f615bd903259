// Starts the devices of the machine that the `ibrik` command builds, and reads what it asked for.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/deterministic.h"
#include "drivers/fw_cfg.h"
#include "drivers/launcher_channel.h"
#include "drivers/launcher_protocol.h"
#include "drivers/plan9_files.h"
#include "drivers/serial.h"
#include "drivers/virtio.h"
#include "drivers/virtio_console.h"
#include "kernel/panic.h"
#include "kernel/system.h"
#include "kernel/x86_64/device.h"
#include "kernel/x86_64/time.h"

typedef struct {
    char *start, *end;
} Records;

static bool has_console, has_panicked;

// Without its devices the kernel has no other way to say what is wrong.
static void require(Status status, const char *step) {
    if (status != STATUS_OK)
        panic("cannot %s: %s", step, strerror(status));
}

static void report_panic(const char *text, size_t size) {
    has_panicked = true;
    serial_write(text, size);
}

// A machine that stops without sending a status makes the command show the serial port's text.
static void stop_machine(int status) {
    if (!has_panicked)
        launcher_channel_send_exit(status);
    port_write8(EXIT_PORT, status);
}

static Status start_function(PciFunction function) {
    if (function.vendor_id == VIRTIO_VENDOR && function.device_id == VIRTIO_9P)
        return virtio_9p_start(function);
    if (function.vendor_id != VIRTIO_VENDOR || function.device_id != VIRTIO_CONSOLE || has_console)
        return STATUS_OK;
    has_console = true;
    return virtio_console_start(function, CHANNEL_PORT);
}

static char *next_record(char *record) {
    return record + strlen(record) + 1;
}

// The values of the records of one kind, with a NULL after them.
static char **collect(Records records, LaunchRecordKind kind, int *count) {
    *count = 0;
    for (char *record = records.start; record < records.end; record = next_record(record))
        *count += record[0] == (char)kind;
    char **values = calloc(*count + 1, sizeof *values);
    if (!values)
        panic("no memory for the program's arguments");
    char **value = values;
    for (char *record = records.start; record < records.end; record = next_record(record))
        if (record[0] == (char)kind)
            *value++ = record + 1;
    return values;
}

static unsigned read_launch(Records records, Launch *launch) {
    unsigned terminals = 0;
    int variable_count;
    launch->arguments = collect(records, RECORD_ARGUMENT, &launch->argument_count);
    launch->environment = collect(records, RECORD_VARIABLE, &variable_count);
    for (char *record = records.start; record < records.end; record = next_record(record)) {
        switch (record[0]) {
        case RECORD_JAVA_HOME: launch->java_home = record + 1; break;
        case RECORD_WORKING_DIRECTORY: launch->working_directory = record + 1; break;
        case RECORD_USER: launch->user_id = strtoul(record + 1, NULL, 10); break;
        case RECORD_GROUP: launch->group_id = strtoul(record + 1, NULL, 10); break;
        case RECORD_UMASK: launch->umask = strtoul(record + 1, NULL, 10); break;
        case RECORD_SEED: entropy_add(record, strlen(record)); break;
        case RECORD_DETERMINISTIC: deterministic_start(strtoull(record + 1, NULL, 10)); break;
        case RECORD_TIME: time_set_wall_at_reset(strtoull(record + 1, NULL, 10)); break;
        case RECORD_TERMINAL: terminals |= 1U << strtoul(record + 1, NULL, 10); break;
        default: break;
        }
    }
    return terminals;
}

static void mount_share(unsigned index, const char *path, bool is_writable, const Launch *launch) {
    char tag[16];
    snprintf(tag, sizeof tag, "%u", index);
    Virtio9p *device = virtio_9p_find(tag);
    FileSystem *file_system = NULL;
    require(device ? plan9_attach(device, launch->user_id, launch->group_id, &file_system) : ENODEV,
            "reach the host's files");
    files_mount(path, file_system, is_writable);
}

static void mount_shares(Records records, const Launch *launch) {
    unsigned index = 0;
    for (char *record = records.start; record < records.end; record = next_record(record))
        if (record[0] == RECORD_READ_ONLY_SHARE || record[0] == RECORD_WRITABLE_SHARE)
            mount_share(index++, record + 1, record[0] == RECORD_WRITABLE_SHARE, launch);
}

static Records read_records(void) {
    char *start = NULL;
    size_t size = 0;
    require(fw_cfg_read_file(LAUNCH_FILE_NAME, &start, &size), "read what `ibrik run` passes to the machine");
    return (Records){start, start + size};
}

void devices_start(Launch *launch) {
    if (serial_start())
        system_on_panic(report_panic);
    Records records = read_records();
    unsigned terminals = read_launch(records, launch);
    require(pci_enumerate(start_function), "start the virtio devices");
    require(has_console ? launcher_channel_start(terminals) : ENODEV, "open the standard streams");
    system_on_exit(stop_machine);
    mount_shares(records, launch);
    files_start(launch);
}
