// SATA disks (AHCI 1.3.1, with the commands of ACS-3). Polled, one command at a time. Optical drives and what
// lies behind a port multiplier are passed over.
#pragma once

#include "drivers/block.h"

BlockFinder ahci_find_disks;
