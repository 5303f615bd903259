// What the files of drivers/fat share. Callers hold the volume's lock.
#pragma once

#include "drivers/fat/fat.h"
#include "drivers/fat/format.h"
#include "kernel/lock.h"

typedef struct {
    uint32_t first, second;
} ClusterPair;

typedef struct {
    ClusterPair *pairs;
    size_t count, capacity;
} ClusterPairs;

struct FatVolume {
    SpinLock lock;
    Partition partition;
    Status failure;

    // Offsets and sizes are in bytes.
    uint32_t sector_size, cluster_size, cluster_end, root_cluster;
    uint64_t table_offset, table_size, data_offset;
    unsigned table_count;        // of the copies in use, from `table_offset` on
    uint64_t information_offset; // of the FSInfo sector, or zero

    struct TableBlock **blocks;     // of the allocation table, read when first needed
    uint32_t next_free, free_count; // hints; the count is UINT32_MAX if unknown
    uint32_t too_many;              // fewer clusters than this are free
    uint32_t written_hints[2];      // as the disk has them
    FatDirectory *root;

    // What the next commit will do.
    uint64_t commit_number;
    bool has_changes;
    ClusterPairs links; // from the end of a chain on the disk to its new part
    ClusterPairs freed; // the first cluster of a chain, and the most that it may have
};

static inline bool fat_is_cluster(const FatVolume *volume, uint32_t cluster) {
    return cluster >= FAT_FIRST_CLUSTER && cluster < volume->cluster_end;
}

static inline uint64_t fat_cluster_offset(const FatVolume *volume, uint32_t cluster) {
    return volume->data_offset + (uint64_t)(cluster - FAT_FIRST_CLUSTER) * volume->cluster_size;
}

static inline uint64_t fat_clusters_for(const FatVolume *volume, uint64_t size) {
    return (size + volume->cluster_size - 1) / volume->cluster_size;
}

// Ends the volume's use, unless `status` is STATUS_OK. Returns the first failure.
Status fat_fail(FatVolume *volume, Status status);
// These end it if the disk fails.
Status fat_read_bytes(FatVolume *volume, uint64_t offset, void *bytes, size_t size);
Status fat_write_bytes(FatVolume *volume, uint64_t offset, const void *bytes, size_t size);
