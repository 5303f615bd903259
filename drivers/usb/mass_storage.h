// USB disks as block devices. A device is sent no SCSI command until somebody looks for disks.
#pragma once

#include "drivers/usb/xhci.h"

// Asks every logical unit what medium it has now. Returns the first failure.
Status usb_storage_probe_all(Xhci *xhci);
// The disks that have not gone since.
size_t usb_storage_list_disks(UsbHost *host, BlockDevice **disks, size_t limit);
