// java.lang.management and com.sun.management. The JDK's libmanagement asks for a table of functions, and
// each file of this folder fills in its part.
#pragma once

#include "jvm/heap/pools.h"
#include "jvm/jdk/natives.h"
#include "jvm/jni/functions.h"

typedef enum {
    THRESHOLD_USAGE_HIGH = 901,
    THRESHOLD_USAGE_LOW,
    THRESHOLD_COLLECTION_HIGH,
    THRESHOLD_COLLECTION_LOW,
} ThresholdKind;

typedef struct FlagValue FlagValue;
typedef struct CollectionAttribute CollectionAttribute;
typedef struct CollectionStatistics CollectionStatistics;

// The layout and names of version 3 of HotSpot's jmm.h. Entries that the JDK's code cannot reach, given the
// features that we declare, are plain pointers.
typedef struct {
    void *reserved[2];
    jint (*GetVersion)(JNIEnv *env);
    jint (*GetOptionalSupport)(JNIEnv *env, uint32_t *features);
    jint (*GetThreadInfo)(JNIEnv *env, jlongArray ids, jint max_depth, jobjectArray infos);
    jobjectArray (*GetMemoryPools)(JNIEnv *env, jobject manager);
    jobjectArray (*GetMemoryManagers)(JNIEnv *env, jobject pool);
    jobject (*GetMemoryPoolUsage)(JNIEnv *env, jobject pool);
    jobject (*GetPeakMemoryPoolUsage)(JNIEnv *env, jobject pool);
    jlong (*GetOneThreadAllocatedMemory)(JNIEnv *env, jlong id);
    void (*GetThreadAllocatedMemory)(JNIEnv *env, jlongArray ids, jlongArray sizes);
    jobject (*GetMemoryUsage)(JNIEnv *env, jboolean of_heap);
    jlong (*GetLongAttribute)(JNIEnv *env, jobject manager, int attribute);
    jboolean (*GetBoolAttribute)(JNIEnv *env, int attribute);
    jboolean (*SetBoolAttribute)(JNIEnv *env, int attribute, jboolean value);
    void *GetLongAttributes;
    jobjectArray (*FindCircularBlockedThreads)(JNIEnv *env);
    void *GetThreadCpuTime;
    jobjectArray (*GetVMGlobalNames)(JNIEnv *env);
    jint (*GetVMGlobals)(JNIEnv *env, jobjectArray names, FlagValue *values, jint count);
    jint (*GetInternalThreadTimes)(JNIEnv *env, jobjectArray names, jlongArray times);
    jboolean (*ResetStatistic)(JNIEnv *env, jvalue subject, int statistic);
    void (*SetPoolSensor)(JNIEnv *env, jobject pool, ThresholdKind kind, jobject sensor);
    jlong (*SetPoolThreshold)(JNIEnv *env, jobject pool, ThresholdKind kind, jlong threshold);
    jobject (*GetPoolCollectionUsage)(JNIEnv *env, jobject pool);
    jint (*GetGCExtAttributeInfo)(JNIEnv *env, jobject manager, CollectionAttribute *attributes, jint count);
    void (*GetLastGCStat)(JNIEnv *env, jobject manager, CollectionStatistics *statistics);
    jlong (*GetThreadCpuTimeWithKind)(JNIEnv *env, jlong id, jboolean with_system_time);
    void (*GetThreadCpuTimesWithKind)(JNIEnv *env, jlongArray ids, jlongArray times,
                                      jboolean with_system_time);
    jint (*DumpHeap0)(JNIEnv *env, jstring path, jboolean only_live);
    jobjectArray (*FindDeadlocks)(JNIEnv *env, jboolean only_monitors);
    void *SetVMGlobal;
    jlong (*GetTotalThreadAllocatedMemory)(JNIEnv *env);
    jobjectArray (*DumpThreads)(JNIEnv *env, jlongArray ids, jboolean with_monitors,
                                jboolean with_synchronizers, jint max_depth);
    void (*SetGCNotificationEnabled)(JNIEnv *env, jobject manager, jboolean is_enabled);
    void *diagnostic_commands[5];
} ManagementTable;
_Static_assert(sizeof(ManagementTable) == 40 * sizeof(void *), "libmanagement indexes the table");

void management_install_flags(ManagementTable *table);
void management_install_memory(ManagementTable *table);
void management_install_notifications(ManagementTable *table);
void management_install_threads(ManagementTable *table);

size_t management_flag_count(void);

// These pools are numbered after the heap's.
enum { OTHER_POOL_METASPACE, OTHER_POOL_CODE_CACHE, OTHER_POOL_COUNT };
unsigned management_pool_count(void);
unsigned management_pool_index(Ref bean);
unsigned management_manager_index(Ref bean);
PoolReport management_pool_report(unsigned pool);
void management_reset_peak(unsigned pool);
// These can collect, and return null with an exception pending if they fail.
Ref management_manager_bean(JavaThread *thread, unsigned manager);
Ref management_new_usage(JavaThread *thread, MemoryUsage usage);
// Fills two MemoryUsage[], which have an element for each pool.
bool management_describe_collection(JavaThread *thread, const ManagerReport *report, Handle before,
                                    Handle after);
