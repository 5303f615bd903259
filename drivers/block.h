// A disk, as its driver offers it. Only drivers/partition.c calls these operations.
//
// Results are also saved from a stopped world and after a panic. So nothing here, from finding disks to
// flushing them, may block or count on an interrupt or another thread: a driver polls, with block_wait_until.
// One caller at a time uses a disk, perhaps under a spin lock.
#pragma once

#include "drivers/pci.h"
#include "kernel/clock.h"

// The most that one call transfers. A driver splits what its device cannot take at once.
#define BLOCK_TRANSFER_LIMIT MIB
// For one command. Cheap flash memory and a disk that spins up both take seconds.
#define BLOCK_TIME_OUT (20 * SECOND)

enum { BLOCK_SMALLEST_SECTOR = 512, BLOCK_LARGEST_SECTOR = 4096 };
enum { BLOCK_TEXT_SIZE = 128 };

typedef struct BlockDevice BlockDevice;

// `buffer` is page aligned and physically contiguous, and the sectors lie on the disk. The failures are
// ETIMEDOUT, ENODEV once the disk is gone, EROFS if it is write-protected, and EIO. After a time-out the
// device has been stopped, and no longer touches the buffer.
typedef struct {
    Status (*read)(BlockDevice *, uint64_t sector, size_t count, void *buffer);
    Status (*write)(BlockDevice *, uint64_t sector, size_t count, const void *buffer);
    // Returns once all that was written would survive a power cut.
    Status (*flush)(BlockDevice *);
} BlockOperations;

// The first member of the driver's own record, which is never freed.
struct BlockDevice {
    const BlockOperations *operations;
    uint32_t sector_size; // others than the powers of two from 512 to 4096 are passed over by the caller
    uint64_t sector_count;
    char model[BLOCK_TEXT_SIZE]; // for messages
};

typedef void BlockVisitor(BlockDevice *disk, void *argument);

// What each driver exports. It starts the controller unless that is running, and visits the disks that are
// there now. A disk that does not answer is left out, and its failure is returned after the rest were
// visited. It is called again after any failure, and then recovers what it can and finds what was plugged in
// since.
typedef Status BlockFinder(PciFunction controller, BlockVisitor *visit, void *argument);

// Polls for at most `duration`, and returns whether `done` came true.
bool block_wait_until(bool (*done)(void *argument), void *argument, uint64_t duration);
// Polls until the register's bits under `mask` equal `value`.
bool block_wait_for_bits(const volatile uint32_t *address, uint32_t mask, uint32_t value, uint64_t duration);
void block_delay(uint64_t duration);

// The length of a device's text, without the spaces that fill its field.
int block_text_length(const char *field, size_t size);

// For a register or field of 64 bits that is written by halves.
static inline void block_set_address(volatile uint32_t halves[2], uint64_t address) {
    halves[0] = address;
    halves[1] = address >> 32;
}
