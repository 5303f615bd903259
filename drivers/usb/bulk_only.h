// Carries SCSI commands to a USB disk (USB Mass Storage Class, Bulk-Only Transport 1.0).
#pragma once

#include "drivers/usb/device.h"

enum { BULK_ONLY_UNIT_LIMIT = 16 };

typedef struct {
    UsbFunction *function;
    struct BulkOnlyWrappers *wrappers; // a page
    uint32_t tag;
} BulkOnly;

typedef struct {
    uint8_t unit, length, bytes[16];
    bool is_write;
    const void *buffer; // as for xhci_begin_transfer
    size_t size;
    // The outcome
    bool has_failed; // the unit has sense data that says why
    size_t transferred;
    uint32_t residue; // what the device says that it left out
} ScsiCommand;

Status bulk_only_open(BulkOnly *transport, UsbFunction *function);
void bulk_only_close(BulkOnly *transport);
unsigned bulk_only_unit_count(BulkOnly *transport);
// A failure is one of the transport, which has then been reset. If that fails too, the device's port is told
// to restart it, and its `must_restart` is set.
Status bulk_only_run(BulkOnly *transport, ScsiCommand *command);
