// Starts the devices of the machine that the `ibrik` command builds, and reads what it asked for. A machine
// that booted from a stick, with or without that command, goes on in stick/start.c.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/console.h"
#include "drivers/deterministic.h"
#include "drivers/fw_cfg.h"
#include "drivers/launcher_channel.h"
#include "drivers/launcher_protocol.h"
#include "drivers/plan9_files.h"
#include "drivers/stick/start.h"
#include "drivers/virtio.h"
#include "drivers/virtio_console.h"
#include "kernel/panic.h"
#include "kernel/system.h"
#include "kernel/x86_64/device.h"
#include "kernel/x86_64/port.h"
#include "kernel/x86_64/power.h"
#include "kernel/x86_64/processor.h"
#include "kernel/x86_64/time.h"

typedef struct {
    char *start, *end;
} Records;

static bool has_console, has_display;

// Without its devices the kernel has no other way to say what is wrong.
static void require(Status status, const char *step) {
    if (status != STATUS_OK)
        panic("cannot %s: %s", step, strerror(status));
}

// A machine that stops without sending a status makes the command show the serial port's text.
static void stop_machine(int status) {
    if (power_ending == POWER_RESTART) {
        launcher_channel_send_restart();
        return;
    }
    if (!panic_has_begun())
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
        case RECORD_DETERMINISTIC: deterministic_start(record + 1); break;
        case RECORD_TIME: time_set_wall_at_reset(strtoull(record + 1, NULL, 10)); break;
        case RECORD_DISPLAY: has_display = true; break;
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

// On a real PC, the ports of QEMU's configuration device may be those of the chipset's own pins.
static bool read_records(Records *records) {
    size_t size;
    if (!processor.has_hypervisor || fw_cfg_read_file(LAUNCH_FILE_NAME, &records->start, &size) != STATUS_OK)
        return false;
    records->end = records->start + size;
    return true;
}

static void connect_to_launcher(Records records, Launch *launch) {
    unsigned terminals = read_launch(records, launch);
    require(pci_enumerate(start_function), "start the virtio devices");
    require(has_console ? launcher_channel_start(terminals) : ENODEV, "open the standard streams");
    system_on_exit(stop_machine);
}

static void show_output(UNUSED int descriptor, const void *bytes, size_t size) {
    console_write(bytes, size);
}

static void start_on_host_files(Records records, Launch *launch) {
    launcher_channel_open_streams(has_display ? show_output : NULL);
    if (has_display)
        require(console_start(CONSOLE_BESIDE_LAUNCHER), "start the console");
    mount_shares(records, launch);
    files_start(launch);
}

void devices_start(Launch *launch) {
    Records records;
    if (!read_records(&records)) {
        stick_start(launch, LAUNCHER_ABSENT);
        return;
    }
    connect_to_launcher(records, launch);
    if (handover.first_file)
        stick_start(launch, has_display ? LAUNCHER_WITH_DISPLAY : LAUNCHER_AS_STREAMS);
    else
        start_on_host_files(records, launch);
}
