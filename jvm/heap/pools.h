// The heap as java.lang.management shows it: memory pools, and the collectors that manage them.
// For threads in the JVM. Nothing here blocks or collects.
#pragma once

#include "kernel/base.h"

// A plan with one generation has only pool 0.
enum { POOL_EDEN, POOL_SURVIVOR, POOL_OLD, POOL_LIMIT };
enum { MANAGER_LIMIT = 2 };

// Which of HotSpot's collectors a plan resembles in its log and its managers.
typedef enum {
    STYLE_CLASSIC, // one manager, or with generations one for young and one for full collections
    STYLE_CMS,     // as JDK 11: the second manager also counts cycles, and the time of their pauses
    STYLE_G1,      // the pauses of a cycle belong to no manager
    STYLE_Z,       // one pool, a manager for cycles and one for pauses
} ReportStyle;

typedef struct {
    size_t initial, used, committed, maximum;
} MemoryUsage;

typedef struct {
    const char *name;
    MemoryUsage current, peak;
    MemoryUsage after_collection; // as the last collection of this pool left it
} PoolReport;

typedef struct {
    const char *name;
    const char *action;  // as its notifications put it
    unsigned pool_count; // it manages pools 0 to pool_count - 1
    uint64_t collection_count, total_nanoseconds;
    // Of its last collection. Times are clock_monotonic's.
    uint64_t start, end;
    unsigned worker_count;
    MemoryUsage before[POOL_LIMIT], after[POOL_LIMIT];
    size_t metaspace_before, metaspace_after;
    const char *cause;
} ManagerReport;

unsigned pools_count(void);
PoolReport pools_report(unsigned pool);
void pools_reset_peak(unsigned pool);

unsigned pools_manager_count(void);
ManagerReport pools_report_manager(unsigned manager);

// If not NULL, called after each collection or cycle, by one thread at a time, and perhaps in a stopped
// world.
extern void (*pools_listener)(unsigned manager);
