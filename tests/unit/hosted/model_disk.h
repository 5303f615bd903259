// A disk in a file of the host, which the host's tools can judge. It keeps a journal of the sectors that are
// written, and so can be put in any state that a power cut might leave.
#pragma once

#include "drivers/block.h"

typedef struct {
    uint64_t sector;
    unsigned request; // the sectors of one write share this number
    unsigned flushes_before;
    uint8_t *before, *after;
} JournalEntry;

typedef struct {
    BlockDevice device;
    char folder[32]; // holds the file `image`, and is removed with it
    uint8_t *bytes;
    JournalEntry *journal;
    size_t journal_size;
    unsigned write_count, flush_count, read_count;
    unsigned writes_until_failure; // zero for never
    Status failure;                // once set, the result of everything
} ModelDisk;

// `prepare` is a shell command that formats `image`, a file of zeros.
void model_disk_open(ModelDisk *disk, uint32_t sector_size, uint64_t size, const char *prepare);
void model_disk_close(ModelDisk *disk);
// Takes back what the journal has from `start` on. It stays in the journal unless `forgets`.
void model_disk_undo(ModelDisk *disk, size_t start, bool forgets);
void model_disk_redo(ModelDisk *disk, size_t index);
// Runs a command in the disk's folder, and returns whether it succeeded. Its output is shown if it did not.
bool model_disk_shell(const ModelDisk *disk, const char *format, ...) PRINTF_LIKE(2);
