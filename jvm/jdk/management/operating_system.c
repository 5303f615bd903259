// The figures of OperatingSystemMXBean that the JDK would read from Linux's /proc.
#include "jvm/jdk/natives.h"
#include "kernel/clock.h"
#include "kernel/files/descriptor.h"
#include "kernel/virtual.h"

BUILTIN(committed_bytes) {
    return value_long((int64_t)(physical_total_bytes() - physical_free_bytes()));
}

BUILTIN(open_descriptors) {
    return value_long(descriptor_count());
}

typedef struct {
    uint64_t time, busy_time;
} LoadSample;

// The share of all cores that was busy since the last sample.
static Value load_since(LoadSample *last) {
    static SpinLock lock;
    SPIN_GUARD(&lock);
    LoadSample previous = *last;
    *last = (LoadSample){clock_monotonic(), cpu_busy_time()};
    double capacity = (double)(last->time - previous.time + 1) * cpu_count();
    return value_double(MIN((double)(last->busy_time - previous.busy_time) / capacity, 1));
}

// The JVM is all that the machine runs, so these two differ only in when they were last asked.
BUILTIN(process_load) {
    static LoadSample last;
    return load_since(&last);
}

BUILTIN(machine_load) {
    static LoadSample last;
    return load_since(&last);
}

static const Builtin operating_system_builtins[] = {
    {"getCommittedVirtualMemorySize0", "()J", committed_bytes},
    {"getOpenFileDescriptorCount0", "()J", open_descriptors},
    {"getProcessCpuLoad0", "()D", process_load},
    {"getCpuLoad0", "()D", machine_load},
    {0},
};

void operating_system_natives_start(void) {
    builtins_register("com/sun/management/internal/OperatingSystemImpl", operating_system_builtins);
}
