// NVMe disks (NVM Express Base Specification 1.4): each namespace is one. Polled, one command at a time.
#pragma once

#include "drivers/block.h"

BlockFinder nvme_find_disks;
// Tells the controllers that were started that power is about to go, or they would count an unsafe shutdown.
void nvme_shut_down(void);
