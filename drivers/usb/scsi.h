// The few SCSI commands that a disk needs (SPC-4 and SBC-3).
//
// The failures are those of BlockOperations. ENODEV also means that the medium was taken out or changed.
#pragma once

#include "drivers/usb/bulk_only.h"

typedef struct {
    BulkOnly *transport;
    uint8_t number;
    uint8_t *answer; // a page that the controller can reach
    bool has_false_residues, has_no_cache;
} ScsiUnit;

// Waits until the unit is ready, fills in the sizes, and appends to the model. ENODEV if it is no disk, or is
// empty.
Status scsi_identify(ScsiUnit *unit, BlockDevice *disk);
// Succeeds if the medium is still the one that was identified.
Status scsi_check_medium(ScsiUnit *unit);
// `count` is below 65,536, and `size` is in bytes.
Status scsi_transfer(ScsiUnit *unit, bool is_write, uint64_t sector, size_t count, const void *buffer,
                     size_t size);
Status scsi_flush(ScsiUnit *unit);
