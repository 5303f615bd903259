#include "drivers/deterministic.h"

#include <stdlib.h>

#include "kernel/clock.h"
#include "kernel/cpu.h"
#include "kernel/panic.h"
#include "kernel/system.h"
#include "kernel/x86_64/time.h"
#include "kernel/x86_64/turns.h"

enum { FILE_TABLE_BITS = 17, FILE_TABLE_SIZE = 1 << FILE_TABLE_BITS };
#define LONGEST_RUN (7 * 24 * 3600 * SECOND) // a later time on a file is one that somebody chose

typedef struct {
    uint64_t on_host, own; // the latter is zero in a free entry
} FileNumber;

bool deterministic_is_on;
static uint64_t start_on_host;
static struct timespec own_start;

// Used only while time stands still, since the host's numbers decide how long a search takes.
static struct {
    FileNumber *table;
    size_t count;
    uint64_t latest;
} files;

void deterministic_start(const char *settings) {
    char *rest;
    uint64_t seed = strtoull(settings, &rest, 10), core_count = strtoull(rest, &rest, 10);
    start_on_host = strtoull(rest, NULL, 10);
    own_start.tv_sec = (time_t)(clock_wall() / SECOND);
    deterministic_is_on = true;
    cpu_vary_time_slices(seed);
    // The generator seeds itself from the time stamp counter at its first use, so that must precede any wait.
    char unused;
    entropy_fill(&unused, sizeof unused);
    entropy_add(&seed, sizeof seed);
    files.table = calloc(FILE_TABLE_SIZE, sizeof(FileNumber));
    if (!files.table || (core_count > 1 && turns_start(core_count, seed) != STATUS_OK))
        panic_out_of_memory();
}

// NULL if the file is new and the table is too full.
static FileNumber *entry_for(uint64_t on_host) {
    size_t index = on_host * UINT64_C(0x9E3779B97F4A7C15) >> (64 - FILE_TABLE_BITS);
    while (files.table[index].own && files.table[index].on_host != on_host)
        index = (index + 1) % FILE_TABLE_SIZE;
    FileNumber *entry = &files.table[index];
    if (!entry->own && files.count < FILE_TABLE_SIZE * 7 / 8) {
        *entry = (FileNumber){on_host, ++files.latest};
        files.count++;
    }
    return entry->own ? entry : NULL;
}

static void settle_time(struct timespec *time) {
    if ((uint64_t)time->tv_sec * SECOND + time->tv_nsec - start_on_host < LONGEST_RUN)
        *time = own_start;
}

static bool settle_attributes(void *argument) {
    struct stat *attributes = argument;
    const FileNumber *entry = entry_for(attributes->st_ino);
    attributes->st_ino = entry ? entry->own : ~attributes->st_ino;
    settle_time(&attributes->st_mtim);
    attributes->st_atim = attributes->st_ctim = attributes->st_mtim;
    return true;
}

void deterministic_settle_attributes(struct stat *attributes) {
    if (deterministic_is_on)
        time_stand_still_until(settle_attributes, attributes);
}

static bool renumber(void *on_host) {
    uint64_t number = files.latest + 1;
    FileNumber *entry = entry_for(*(uint64_t *)on_host);
    if (entry)
        entry->own = files.latest = number;
    return true;
}

void deterministic_note_new_file(uint64_t number_on_host) {
    if (deterministic_is_on)
        time_stand_still_until(renumber, &number_on_host);
}
