// All that one frame of the live view shows.
#pragma once

#include "jvm/view/history.h"
#include "kernel/cpu.h"

enum { TILE_LIMIT = 4096, ROLE_LIMIT = 10, THREAD_NAME_LIMIT = 32 };

typedef enum { ROLE_UNMAPPED, ROLE_FREE, ROLE_EDEN, ROLE_SURVIVOR, ROLE_OLD, ROLE_LARGE } RoleKind;

typedef struct {
    const char *name;
    RoleKind kind;
    size_t region_count;
} Role;

// One region, or in a heap of very many, a few neighbors.
typedef struct {
    uint8_t role;
    uint8_t fullness; // UINT8_MAX is full
} Tile;

typedef enum { WORK_NONE, WORK_JAVA, WORK_COLLECTOR, WORK_OTHER } WorkKind;

typedef struct {
    WorkKind work;
    char thread_name[3 * THREAD_NAME_LIMIT + 1];
    unsigned busy_percent; // since the last sample, and outside pauses
    uint64_t idle_time;
} CoreSample;

typedef struct {
    uint64_t time;
    const char *collector;
    size_t used, committed, maximum;

    size_t region_count, region_size, regions_per_tile;
    unsigned tile_count, role_count; // roles keep their places from one sample to the next
    Tile tiles[TILE_LIMIT];
    Role roles[ROLE_LIMIT];

    unsigned core_count, paused_percent;
    uint64_t thread_count;
    CoreSample cores[CPU_LIMIT];

    History history;
} Sample;

// Brings the last sample, or a zeroed one, up to date. For a thread in the JVM. It stops the world for as
// long as it takes to read each core's thread's name.
void sample_take(Sample *sample);
