#include "kernel/libc/libc.h"

void libc_start(UNUSED const Launch *launch) {}

void libc_flush(void) {}
