// Memory pools, their managers, and the figures of the last collection.
#include "jvm/classfile/arena.h"
#include "jvm/compiler/code_cache.h"
#include "jvm/heap/heap.h"
#include "jvm/heap/metaspace.h"
#include "jvm/jdk/management/management.h"
#include "jvm/linker/module.h"
#include "jvm/options/options.h"
#include "kernel/clock.h"
#include "kernel/uptime.h"

#include <string.h>

struct CollectionAttribute {
    const char *name;
    char type;
    const char *description;
};

struct CollectionStatistics {
    jlong index, start, end;
    jobjectArray before, after;
    jint attribute_capacity;
    jvalue *attributes;
    jint attribute_count;
};

enum { THRESHOLD_UNSUPPORTED = -1 };

// Each bean is made once, and then kept in a strong root.
static Ref *pool_beans[POOL_LIMIT + OTHER_POOL_COUNT], *manager_beans[MANAGER_LIMIT + OTHER_POOL_COUNT];

static unsigned index_of(Ref *const *beans, Ref bean) {
    unsigned index = 0;
    while (!beans[index] || *beans[index] != bean)
        index++;
    return index;
}

unsigned management_pool_index(Ref bean) {
    return index_of(pool_beans, bean);
}

unsigned management_manager_index(Ref bean) {
    return index_of(manager_beans, bean);
}

// What is `committed` includes memory that does not count against the limit, but Java lets it exceed none.
static MemoryUsage usage_within(size_t limit, size_t used, size_t committed) {
    size_t maximum = MAX(used, limit);
    return (MemoryUsage){0, used, MAX(used, MIN(committed, maximum)), maximum};
}

static MemoryUsage metaspace_usage(size_t used) {
    return usage_within(options.max_metaspace_size, used, metaspace_size());
}

static MemoryUsage measure_metaspace(void) {
    return metaspace_usage(metaspace_used());
}

static MemoryUsage measure_code_cache(void) {
    CodeCacheUsage usage = code_cache_usage();
    return usage_within(options.reserved_code_cache_size, usage.used, usage.committed + usage.tables);
}

// Each has a manager of its own, numbered after the collectors.
static struct {
    const char *name, *manager_name;
    MemoryUsage (*measure)(void);
    MemoryUsage peak;
} other_pools[OTHER_POOL_COUNT] = {
    [OTHER_POOL_METASPACE] = {.name = "Metaspace",
                              .manager_name = "Metaspace Manager",
                              .measure = measure_metaspace},
    [OTHER_POOL_CODE_CACHE] = {.name = "CodeCache",
                               .manager_name = "CodeCacheManager",
                               .measure = measure_code_cache},
};

unsigned management_pool_count(void) {
    return pools_count() + OTHER_POOL_COUNT;
}

PoolReport management_pool_report(unsigned pool) {
    if (pool < pools_count())
        return pools_report(pool);
    static SpinLock peak_lock;
    SPIN_GUARD(&peak_lock);
    typeof(*other_pools) *other = &other_pools[pool - pools_count()];
    MemoryUsage current = other->measure();
    if (current.used >= other->peak.used)
        other->peak = current;
    return (PoolReport){.name = other->name, .current = current, .peak = other->peak};
}

void management_reset_peak(unsigned pool) {
    if (pool < pools_count())
        pools_reset_peak(pool);
    else
        other_pools[pool - pools_count()].peak.used = 0;
}

// If another thread has been quicker, its bean is the one.
static Ref keep_bean(JavaThread *thread, Ref **kept, Ref bean) {
    Ref *root = thread->exception ? NULL : root_add(&roots_strong, bean), *none = NULL;
    if (!root && !thread->exception)
        throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
    if (root && !__atomic_compare_exchange_n(kept, &none, root, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        root_remove(&roots_strong, root);
    return root ? **kept : 0;
}

// As on HotSpot, the young pools have no usage threshold, since they fill up all the time.
static Ref pool_bean(JavaThread *thread, unsigned pool) {
    if (pool_beans[pool])
        return *pool_beans[pool];
    bool is_heap = pool < pools_count(), is_young = pool + 1 < pools_count();
    Handle name = handle_new(thread, natives_interned(thread, management_pool_report(pool).name));
    Handle bean = handle_new(thread, *name ? KNOWN_INSTANCE(thread, MemoryPoolImpl) : 0);
    if (*bean)
        CALL_KNOWN(thread, MemoryPoolImpl, construct, value_ref(*bean), value_ref(*name), value_int(is_heap),
                   value_long(is_young ? THRESHOLD_UNSUPPORTED : 0),
                   value_long(is_heap ? 0 : THRESHOLD_UNSUPPORTED));
    return keep_bean(thread, &pool_beans[pool], *bean);
}

// The richer one is in the module jdk.management, which --limit-modules may have left out.
static Method *collector_constructor(JavaThread *thread) {
    const char name[] = "com/sun/management/internal";
    if (package_find(&boot_loader, name, strlen(name)))
        return KNOWN_METHOD(thread, GarbageCollectorExtImpl, construct);
    return KNOWN_METHOD(thread, GarbageCollectorImpl, construct);
}

Ref management_manager_bean(JavaThread *thread, unsigned manager) {
    if (manager_beans[manager])
        return *manager_beans[manager];
    bool is_collector = manager < pools_manager_count();
    Method *constructor =
        is_collector ? collector_constructor(thread) : KNOWN_METHOD(thread, MemoryManagerImpl, construct);
    const char *text = is_collector ? pools_report_manager(manager).name
                                    : other_pools[manager - pools_manager_count()].manager_name;
    Handle name = handle_new(thread, natives_interned(thread, text));
    Handle bean =
        handle_new(thread, constructor && *name ? allocate_instance(thread, constructor->holder) : 0);
    if (*bean)
        CALL(thread, constructor, value_ref(*bean), value_ref(*name));
    return keep_bean(thread, &manager_beans[manager], *bean);
}

static bool manages(unsigned manager, unsigned pool) {
    return manager < pools_manager_count() ? pool < pools_report_manager(manager).pool_count
                                           : pool == pools_count() + manager - pools_manager_count();
}

static jobjectArray GetMemoryPools(JNIEnv *env, jobject manager) {
    ENTER_JVM(env);
    Class *element = KNOWN_CLASS(thread, MemoryPoolMXBean);
    ObjectList list = {0};
    for (unsigned pool = 0; pool < management_pool_count() && !thread->exception; pool++)
        if (!manager || manages(management_manager_index(jni_ref(manager)), pool))
            object_list_add(thread, &list, pool_bean(thread, pool));
    return jni_local(thread, object_list_finish(thread, &list, element));
}

static jobjectArray GetMemoryManagers(JNIEnv *env, jobject pool) {
    ENTER_JVM(env);
    Class *element = KNOWN_CLASS(thread, MemoryManagerMXBean);
    ObjectList list = {0};
    for (unsigned manager = 0; manager < pools_manager_count() + OTHER_POOL_COUNT && !thread->exception;
         manager++)
        if (!pool || manages(manager, management_pool_index(jni_ref(pool))))
            object_list_add(thread, &list, management_manager_bean(thread, manager));
    return jni_local(thread, object_list_finish(thread, &list, element));
}

// A maximum of SIZE_MAX becomes -1, which stands for none.
Ref management_new_usage(JavaThread *thread, MemoryUsage usage) {
    Handle object = handle_new(thread, KNOWN_INSTANCE(thread, MemoryUsage));
    if (*object)
        CALL_KNOWN(thread, MemoryUsage, construct, value_ref(*object), {.bits = usage.initial},
                   {.bits = usage.used}, {.bits = usage.committed}, {.bits = usage.maximum});
    return thread->exception ? 0 : *object;
}

static PoolReport report_of(jobject pool) {
    return management_pool_report(management_pool_index(jni_ref(pool)));
}

static jobject GetMemoryPoolUsage(JNIEnv *env, jobject pool) {
    ENTER_JVM(env);
    return jni_local(thread, management_new_usage(thread, report_of(pool).current));
}

static jobject GetPeakMemoryPoolUsage(JNIEnv *env, jobject pool) {
    ENTER_JVM(env);
    return jni_local(thread, management_new_usage(thread, report_of(pool).peak));
}

static jobject GetPoolCollectionUsage(JNIEnv *env, jobject pool) {
    ENTER_JVM(env);
    if (management_pool_index(jni_ref(pool)) >= pools_count())
        return NULL;
    return jni_local(thread, management_new_usage(thread, report_of(pool).after_collection));
}

static MemoryUsage heap_usage(void) {
    size_t used = heap_used_bytes(), committed = heap_committed_bytes(), maximum = heap_maximum_bytes();
    committed = MAX(committed, used); // other cores have gone on allocating
    return (MemoryUsage){options.initial_heap_size, used, committed, MAX(maximum, committed)};
}

static MemoryUsage other_usage(void) {
    MemoryUsage metaspace = measure_metaspace(), code = measure_code_cache();
    size_t maximum;
    if (__builtin_add_overflow(metaspace.maximum, code.maximum, &maximum))
        maximum = SIZE_MAX;
    return (MemoryUsage){0, metaspace.used + code.used, metaspace.committed + code.committed, maximum};
}

static jobject GetMemoryUsage(JNIEnv *env, jboolean of_heap) {
    ENTER_JVM(env);
    return jni_local(thread, management_new_usage(thread, of_heap ? heap_usage() : other_usage()));
}

static jint GetGCExtAttributeInfo(UNUSED JNIEnv *env, UNUSED jobject manager, CollectionAttribute *attributes,
                                  jint count) {
    if (count > 0)
        *attributes = (CollectionAttribute){"GcThreadCount", 'I', "Number of GC threads"};
    return count > 0;
}

// A collection does not record the code cache, which is therefore given as it is now.
static bool store_usages(JavaThread *thread, Handle array, const MemoryUsage *heap, size_t metaspace) {
    MemoryUsage others[] = {
        [OTHER_POOL_METASPACE] = metaspace_usage(metaspace), [OTHER_POOL_CODE_CACHE] = measure_code_cache()};
    for (unsigned pool = 0; pool < management_pool_count() && !thread->exception; pool++)
        SET_ELEMENT(
            *array, pool,
            management_new_usage(thread, pool < pools_count() ? heap[pool] : others[pool - pools_count()]));
    return !thread->exception;
}

bool management_describe_collection(JavaThread *thread, const ManagerReport *report, Handle before,
                                    Handle after) {
    return store_usages(thread, before, report->before, report->metaspace_before) &&
           store_usages(thread, after, report->after, report->metaspace_after);
}

static void GetLastGCStat(JNIEnv *env, jobject manager, CollectionStatistics *statistics) {
    ENTER_JVM(env);
    ManagerReport report = pools_report_manager(management_manager_index(jni_ref(manager)));
    statistics->index = (jlong)report.collection_count;
    statistics->start = (jlong)(uptime_at(report.start) / MILLISECOND);
    statistics->end = (jlong)(uptime_at(report.end) / MILLISECOND);
    statistics->attribute_count = 1;
    if (statistics->attribute_capacity > 0)
        statistics->attributes->i = (jint)report.worker_count;
    if (report.collection_count)
        management_describe_collection(thread, &report, jni_handle(statistics->before),
                                       jni_handle(statistics->after));
}

void management_install_memory(ManagementTable *table) {
    INSTALL(GetMemoryPools);
    INSTALL(GetMemoryManagers);
    INSTALL(GetMemoryPoolUsage);
    INSTALL(GetPeakMemoryPoolUsage);
    INSTALL(GetPoolCollectionUsage);
    INSTALL(GetMemoryUsage);
    INSTALL(GetGCExtAttributeInfo);
    INSTALL(GetLastGCStat);
}
