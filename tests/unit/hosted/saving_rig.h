// One boot's results on a model disk, and fsck.fat and mtools as their judges.
#pragma once

#include "drivers/results/store.h"
#include "tests/unit/hosted/model_disk.h"

typedef struct {
    ResultsStore store;
    ModelDisk *disk;
    FileSystem *files;
    char reports[4 * KIB];
} Boot;

#define FILES(boot, operation, ...) ((boot)->files->operations->operation((boot)->files, __VA_ARGS__))

// A volume that fills the disk, with a loader and an earlier boot's results. The folder `earlier` has a copy.
void rig_format(ModelDisk *disk, uint32_t sector_size, unsigned sectors_per_cluster);
// The program is given the file given/input.txt.
void rig_boot(Boot *boot, ModelDisk *disk);
void rig_shut_down(Boot *boot);

// The bytes of all test files are a function of a seed and their offset.
void rig_fill(uint8_t *bytes, size_t size, unsigned seed, uint64_t offset);
// Creates the file if need be.
void rig_write(Boot *boot, const char *path, unsigned seed, uint64_t offset, size_t size);

// Has mtools copy the volume to the folder `out`. Returns whether that worked, the earlier files are whole,
// and fsck.fat finds nothing, or after a power cut nothing but what drivers/fat/fat.h allows.
bool rig_judge(const ModelDisk *disk, bool was_cut);
// The checksum of a file under `out`, or zero if it is missing.
uint32_t rig_saved_sum(const ModelDisk *disk, const char *folder, const char *path);
// The same of a file in memory.
uint32_t rig_memory_sum(Boot *boot, const char *path);
