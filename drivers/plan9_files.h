// A folder of the host as a file system, through the 9P2000.L protocol.
#pragma once

#include "drivers/virtio_9p.h"
#include "kernel/files/driver.h"

// Files that are created belong to `user` and `group`.
Status plan9_attach(Virtio9p *device, uid_t user, gid_t group, FileSystem **file_system);
