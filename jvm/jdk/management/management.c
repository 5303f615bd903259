// The table itself, and the attributes that are plain numbers and switches.
#include "jvm/jdk/management/management.h"

#include "jvm/compiler/compiler.h"
#include "jvm/heap/heap.h"
#include "jvm/linker/loader.h"
#include "jvm/measuring/heap_dump.h"
#include "jvm/runtime/log.h"
#include "jvm/runtime/strings.h"
#include "kernel/clock.h"
#include "kernel/libc/libc.h"
#include "kernel/uptime.h"
#include "kernel/virtual.h"

#include <stdlib.h>
#include <string.h>

enum { MANAGEMENT_VERSION = 0x20030000 };

enum {
    FEATURE_LOW_MEMORY_DETECTION = 1 << 0,
    FEATURE_COMPILATION_TIME = 1 << 1,
    FEATURE_CONTENTION_TIMES = 1 << 2,
    FEATURE_OWN_CPU_TIME = 1 << 3,
    FEATURE_OTHERS_CPU_TIME = 1 << 4,
    FEATURE_MONITOR_USAGE = 1 << 5,
    FEATURE_SYNCHRONIZER_USAGE = 1 << 6,
    FEATURE_ALLOCATED_BYTES = 1 << 7,
};

enum {
    LOADED_CLASSES = 1,
    UNLOADED_CLASSES,
    STARTED_THREADS,
    LIVE_THREADS,
    PEAK_THREADS,
    DAEMON_THREADS,
    START_TIME,
    COMPILATION_TIME,
    COLLECTION_TIME,
    COLLECTION_COUNT,
    UPTIME,
    VERBOSE_COLLECTIONS = 21,
    VERBOSE_CLASSES,
    MEASURES_CONTENTION,
    MEASURES_CPU_TIME,
    MEASURES_ALLOCATION,
    FLAG_COUNT = 104,
    INTERNAL_THREADS = 109,
    PROCESS_ID = 201,
    PHYSICAL_BYTES,
    COLLECTION_ATTRIBUTE_COUNT = 401,
};

enum { RESET_PEAK_THREADS = 801, RESET_WAITING_TIMES = 803, RESET_PEAK_POOL_USAGE = 805 };

// Both are always measured; the switches only decide whether the JDK reports them.
static bool measures_cpu_time = true, measures_allocation = true;

static jint GetVersion(UNUSED JNIEnv *env) {
    return MANAGEMENT_VERSION;
}

static jint GetOptionalSupport(UNUSED JNIEnv *env, uint32_t *features) {
    *features = FEATURE_CONTENTION_TIMES | FEATURE_LOW_MEMORY_DETECTION | FEATURE_OWN_CPU_TIME |
                FEATURE_OTHERS_CPU_TIME | FEATURE_MONITOR_USAGE | FEATURE_SYNCHRONIZER_USAGE |
                FEATURE_ALLOCATED_BYTES | FEATURE_COMPILATION_TIME;
    return 0;
}

static uint64_t collector_attribute(Ref manager, int attribute) {
    ManagerReport report = pools_report_manager(management_manager_index(manager));
    return attribute == COLLECTION_COUNT ? report.collection_count : report.total_nanoseconds / MILLISECOND;
}

// -1 stands for a figure that is not kept.
static uint64_t long_attribute(jobject manager, int attribute) {
    switch (attribute) {
    case LOADED_CLASSES: return class_counts.loaded;
    case UNLOADED_CLASSES: return class_counts.unloaded;
    case STARTED_THREADS: return java_thread_counts.started;
    case LIVE_THREADS: return java_thread_counts.live;
    case PEAK_THREADS: return java_thread_counts.peak;
    case DAEMON_THREADS: return java_thread_counts.daemons;
    case START_TIME: return (clock_wall() - uptime_at(clock_monotonic())) / MILLISECOND;
    case COMPILATION_TIME: return compiler_total_time() / MILLISECOND;
    case COLLECTION_TIME:
    case COLLECTION_COUNT: return collector_attribute(jni_ref(manager), attribute);
    case UPTIME: return uptime_at(clock_monotonic()) / MILLISECOND;
    case FLAG_COUNT: return management_flag_count();
    case INTERNAL_THREADS: return 0; // collections run on the stopped cores
    case PROCESS_ID: return ((int (*)(void))libc_symbol("getpid"))();
    case PHYSICAL_BYTES: return physical_total_bytes();
    case COLLECTION_ATTRIBUTE_COUNT: return 1;
    default: return -1;
    }
}

static jlong GetLongAttribute(JNIEnv *env, jobject manager, int attribute) {
    ENTER_JVM(env);
    return (jlong)long_attribute(manager, attribute);
}

static jboolean GetBoolAttribute(UNUSED JNIEnv *env, int attribute) {
    switch (attribute) {
    case VERBOSE_COLLECTIONS: return log_is_verbose("gc");
    case VERBOSE_CLASSES: return log_is_verbose("class+load");
    case MEASURES_CONTENTION: return java_threads_time_waits;
    case MEASURES_CPU_TIME: return measures_cpu_time;
    case MEASURES_ALLOCATION: return measures_allocation;
    default: return false;
    }
}

static jboolean SetBoolAttribute(JNIEnv *env, int attribute, jboolean value) {
    ENTER_JVM(env);
    jboolean previous = GetBoolAttribute(env, attribute);
    if (attribute == MEASURES_CPU_TIME)
        measures_cpu_time = value;
    else if (attribute == MEASURES_ALLOCATION)
        measures_allocation = value;
    else if (attribute == MEASURES_CONTENTION)
        java_threads_time_waits = value;
    else if (!log_set_verbose(attribute == VERBOSE_CLASSES ? "class+load" : "gc", value))
        throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
    return previous;
}

static jboolean ResetStatistic(JNIEnv *env, jvalue subject, int statistic) {
    ENTER_JVM(env);
    if (statistic == RESET_PEAK_POOL_USAGE)
        management_reset_peak(management_pool_index(jni_ref(subject.l)));
    SPIN_GUARD(&java_threads_lock);
    if (statistic == RESET_PEAK_THREADS)
        java_thread_counts.peak = java_thread_counts.live;
    // The JDK asks this only for all threads at once, just before it turns the timing on.
    for (JavaThread *each = java_threads; each && statistic == RESET_WAITING_TIMES; each = each->next)
        each->waits = (WaitingTimes){.since = clock_monotonic()};
    return true;
}

static jint GetInternalThreadTimes(UNUSED JNIEnv *env, UNUSED jobjectArray names, UNUSED jlongArray times) {
    return 0;
}

static jint DumpHeap0(JNIEnv *env, jstring name, jboolean only_live) {
    ENTER_JVM(env);
    char *path = string_to_utf8(thread, jni_ref(name));
    if (!path)
        return -1;
    if (only_live)
        heap_collect(thread, CAUSE_HEAP_DUMP);
    uint64_t size;
    Status status = heap_dump(path, &size);
    free(path);
    if (status != STATUS_OK)
        throw_new(thread, "java/io/IOException", "%s", strerror(status));
    return status == STATUS_OK ? 0 : -1;
}

// Two libraries call this, and would fill in the same values.
JVM_FUNCTION(const ManagementTable *, JVM_GetManagement, jint version) {
    static ManagementTable functions;
    ManagementTable *table = &functions;
    INSTALL(GetVersion);
    INSTALL(GetOptionalSupport);
    INSTALL(GetLongAttribute);
    INSTALL(GetBoolAttribute);
    INSTALL(SetBoolAttribute);
    INSTALL(ResetStatistic);
    INSTALL(GetInternalThreadTimes);
    INSTALL(DumpHeap0);
    management_install_flags(table);
    management_install_memory(table);
    management_install_notifications(table);
    management_install_threads(table);
    return version == MANAGEMENT_VERSION ? table : NULL;
}
