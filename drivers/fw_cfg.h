// QEMU's firmware configuration device (QEMU's docs/specs/fw_cfg.rst). For start-up only: it takes no lock.
#pragma once

#include "kernel/base.h"

// The caller frees `*contents`. ENODEV if there is no such device.
Status fw_cfg_read_file(const char *name, char **contents, size_t *size);
