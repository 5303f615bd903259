// NVMe disks (NVM Express Base Specification 1.4): each namespace is one. Polled, one command at a time.
#pragma once

#include "drivers/block.h"

BlockFinder nvme_find_disks;
