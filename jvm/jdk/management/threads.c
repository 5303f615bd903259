// ThreadMXBean: what threads are doing, what they have used, and deadlocks.
#include "jvm/heap/heap.h"
#include "jvm/jdk/management/lock_graph.h"
#include "jvm/jdk/management/management.h"
#include "jvm/jdk/stack_trace.h"
#include "jvm/runtime/native_memory.h"
#include "kernel/clock.h"

enum { CURRENT_THREAD_ID = 0, NOT_MEASURED = -1, NO_FRAME = -1 };

enum { STATE_FLAG_SUSPENDED = 1 << 20 }; // as sun.management.ManagementFactoryHelper has it

typedef struct {
    jlongArray ids; // NULL for all threads
    uint32_t max_depth;
    bool with_monitors, with_synchronizers;
} Request;

// What is noted about a thread while the world is stopped, and turned into a ThreadInfo afterwards.
typedef struct {
    Handle object; // NULL if there is no such thread
    Handle lock, lock_owner;
    int32_t status; // a ThreadStatus, perhaps with STATE_FLAG_SUSPENDED
    uint64_t blocked_count, waited_count;
    WaitingTimes times;
    CapturedStack *stack;
    ObjectList monitors, synchronizers;
    int32_t *monitor_depths;
} Snapshot;

typedef struct {
    JavaThread *thread; // that takes them
    Snapshot *items;
    size_t count;
    AddressMap monitor_owners, by_thread_object; // only while the world is stopped
} Snapshots;

static bool is_alive(const JavaThread *thread) {
    return thread->object && java_thread_of(thread->object);
}

// In a stopped world or under java_threads_lock. Monitoring asks about each thread in turn, so a search
// remembers all that it meets, until a thread ends. Without memory it just remembers less.
static JavaThread *find_thread(jlong id) {
    static AddressMap by_id;
    static uint64_t ended_before;
    uint64_t ended = java_thread_counts.started - java_thread_counts.live;
    bool is_steady = ended == ended_before;
    ended_before = ended;
    if (!is_steady)
        address_map_destroy(&by_id);
    JavaThread *found = address_map_get(&by_id, (void *)id);
    for (JavaThread *thread = found ? NULL : java_threads; thread; thread = thread->next) {
        jlong own_id = is_alive(thread) ? KNOWN_FIELD(jlong, thread->object, Thread, tid) : 0;
        if (own_id && is_steady)
            address_map_put(&by_id, (void *)own_id, thread);
        if (own_id && own_id == id)
            found = thread;
    }
    return found;
}

static void note_monitors(JavaThread *thread, const LockRecord *first, const LockRecord *end, int32_t depth,
                          Snapshot *snapshot) {
    while (end != first) {
        snapshot->monitor_depths[snapshot->monitors.count] = depth;
        object_list_add(thread, &snapshot->monitors, (--end)->object);
    }
}

static bool note_all_monitors(JavaThread *thread, const JavaThread *target, uint32_t max_depth,
                              Snapshot *snapshot) {
    snapshot->monitor_depths = calloc(target->locks.top - target->locks.base + 1, sizeof(int32_t));
    if (!snapshot->monitor_depths)
        return false;
    LockWalk walk = lock_walk_start(target);
    for (uint32_t depth = 0; lock_walk_next(&walk); depth++)
        note_monitors(thread, walk.first, walk.end, depth < max_depth ? (int32_t)depth : NO_FRAME, snapshot);
    note_monitors(thread, target->locks.base, walk.first, NO_FRAME, snapshot);
    return true;
}

static bool take_snapshot(Snapshots *all, const JavaThread *target, const Request *request,
                          Snapshot *snapshot) {
    JavaThread *thread = all->thread;
    const JavaThread *owner = lock_graph_awaited_thread(&all->monitor_owners, target);
    *snapshot = (Snapshot){
        .object = handle_new(thread, target->object),
        .lock = handle_new(thread, lock_graph_awaited(target)),
        .lock_owner = handle_new(thread, owner ? owner->object : 0),
        .status = (int32_t)target->status | (target->is_suspended ? STATE_FLAG_SUSPENDED : 0),
        .blocked_count = target->blocked_count,
        .waited_count = target->waited_count,
        .times = java_thread_waiting_times(target),
        .stack = stack_trace_capture(thread, target, request->max_depth),
    };
    return snapshot->stack && address_map_put(&all->by_thread_object, ref_object(target->object), snapshot) &&
           (!request->with_monitors || note_all_monitors(thread, target, request->max_depth, snapshot));
}

static void note_synchronizer(Ref object, void *argument) {
    const Snapshots *snapshots = argument;
    Ref owner = lock_graph_synchronizer_owner(object);
    Snapshot *snapshot = owner ? address_map_get(&snapshots->by_thread_object, ref_object(owner)) : NULL;
    if (snapshot)
        object_list_add(snapshots->thread, &snapshot->synchronizers, object);
}

// In a stopped world. False when memory has run out.
static bool take_snapshots(Snapshots *snapshots, const Request *request) {
    size_t count = request->ids ? array_length(jni_ref(request->ids)) : 0;
    for (const JavaThread *each = java_threads; each && !request->ids; each = each->next)
        count += is_alive(each);
    if (!(snapshots->items = calloc(count + 1, sizeof(Snapshot))))
        return false;
    snapshots->count = count;
    bool is_complete = lock_graph_find_owners(&snapshots->monitor_owners);
    for (size_t i = 0; request->ids && i < count; i++) {
        const JavaThread *target = find_thread(ARRAY_ELEMENTS(jlong, jni_ref(request->ids))[i]);
        is_complete &= !target || take_snapshot(snapshots, target, request, &snapshots->items[i]);
    }
    for (const JavaThread *each = java_threads; each && !request->ids; each = each->next)
        if (is_alive(each)) // the list has the newest first
            is_complete &= take_snapshot(snapshots, each, request, &snapshots->items[--count]);
    if (request->with_synchronizers)
        heap_visit_objects(note_synchronizer, snapshots);
    address_map_destroy(&snapshots->monitor_owners);
    address_map_destroy(&snapshots->by_thread_object);
    return is_complete;
}

static Ref new_int_array(JavaThread *thread, const int32_t *values, uint32_t count) {
    Ref array = thread->exception ? 0 : allocate_array(thread, array_classes[TYPE_INT], (int32_t)count);
    for (uint32_t i = 0; array && i < count; i++)
        ARRAY_ELEMENTS(int32_t, array)[i] = values[i];
    return array;
}

static Value in_milliseconds(uint64_t waiting_time) {
    return value_long(java_threads_time_waits ? (int64_t)(waiting_time / MILLISECOND) : NOT_MEASURED);
}

// Frees what the snapshot holds, even if an exception is pending.
static Ref new_thread_info(JavaThread *thread, Snapshot *snapshot) {
    HANDLE_SCOPE(thread);
    Handle depths =
        handle_new(thread, new_int_array(thread, snapshot->monitor_depths, snapshot->monitors.count));
    free(snapshot->monitor_depths);
    Handle stack = handle_new(thread, snapshot->stack ? stack_trace_elements(thread, snapshot->stack) : 0);
    Handle monitors =
        handle_new(thread, object_list_finish(thread, &snapshot->monitors, LOADED_CLASS(Object)));
    Handle synchronizers =
        handle_new(thread, object_list_finish(thread, &snapshot->synchronizers, LOADED_CLASS(Object)));
    Handle info = handle_new(thread, thread->exception ? 0 : KNOWN_INSTANCE(thread, ThreadInfo));
    if (*info)
        CALL_KNOWN(thread, ThreadInfo, construct, value_ref(*info), value_ref(*snapshot->object),
                   value_int(snapshot->status), value_ref(*snapshot->lock), value_ref(*snapshot->lock_owner),
                   {.bits = snapshot->blocked_count}, in_milliseconds(snapshot->times.blocked),
                   {.bits = snapshot->waited_count}, in_milliseconds(snapshot->times.waited),
                   value_ref(*stack), value_ref(*monitors), value_ref(*depths), value_ref(*synchronizers));
    return *info;
}

static Ref dump(JavaThread *thread, const Request *request) {
    Class *element = KNOWN_CLASS(thread, ThreadInfo);
    if (!element)
        return 0;
    Snapshots snapshots = {.thread = thread};
    cpu_stop_world();
    bool is_complete = take_snapshots(&snapshots, request);
    cpu_resume_world();
    if (!is_complete)
        throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
    ObjectList infos = {0};
    for (size_t i = 0; i < snapshots.count; i++)
        object_list_add(thread, &infos,
                        snapshots.items[i].object ? new_thread_info(thread, &snapshots.items[i]) : 0);
    free(snapshots.items);
    return object_list_finish(thread, &infos, element);
}

// A negative depth stands for the whole stack.
static jobjectArray DumpThreads(JNIEnv *env, jlongArray ids, jboolean with_monitors,
                                jboolean with_synchronizers, jint max_depth) {
    ENTER_JVM(env);
    return jni_local(thread, dump(thread, &(Request){ids, max_depth, with_monitors, with_synchronizers}));
}

static jint GetThreadInfo(JNIEnv *env, jlongArray ids, jint max_depth, jobjectArray infos) {
    ENTER_JVM(env);
    Ref dumped = dump(thread, &(Request){.ids = ids, .max_depth = max_depth});
    if (dumped)
        barrier_copy(ARRAY_ELEMENTS(Ref, jni_ref(infos)), ARRAY_ELEMENTS(Ref, dumped), array_length(dumped));
    return dumped ? 0 : -1;
}

static void add_deadlocked(void *list, JavaThread *deadlocked, UNUSED JavaThread *awaited,
                           UNUSED bool starts_cycle) {
    object_list_add(java_thread_current(), list, deadlocked->object);
}

static jobjectArray FindDeadlocks(JNIEnv *env, jboolean only_monitors) {
    ENTER_JVM(env);
    ObjectList list = {0};
    cpu_stop_world();
    bool is_complete = lock_graph_find_deadlocks(only_monitors, add_deadlocked, &list);
    cpu_resume_world();
    list.has_failed |= !is_complete;
    Ref threads = object_list_finish(thread, &list, LOADED_CLASS(Thread));
    return threads && array_length(threads) ? jni_local(thread, threads) : NULL;
}

static jobjectArray FindCircularBlockedThreads(JNIEnv *env) {
    return FindDeadlocks(env, true);
}

// There is no system time, since the program and the kernel are one.
static uint64_t cpu_time(JavaThread *target) {
    return thread_cpu_time(target->kernel_thread);
}

// A thread is charged in advance for a part of its core's buffer. It can discount what it has not used
// itself.
static uint64_t allocated_bytes(JavaThread *target) {
    uint64_t unused = target == java_thread_current() ? tlab_current()->end - tlab_current()->top : 0;
    uint64_t bytes = target->allocated_bytes - MIN(unused, target->allocated_bytes);
    if (target == java_thread_current())
        bytes = target->reported_bytes = MAX(bytes, target->reported_bytes);
    return bytes;
}

static jlong measure(JNIEnv *env, jlong id, uint64_t (*quantity)(JavaThread *)) {
    ENTER_JVM(env);
    SPIN_GUARD(&java_threads_lock);
    JavaThread *target = id == CURRENT_THREAD_ID ? thread : find_thread(id);
    return target ? (jlong)quantity(target) : NOT_MEASURED;
}

static void measure_each(JNIEnv *env, jlongArray ids, jlongArray results,
                         uint64_t (*quantity)(JavaThread *)) {
    ENTER_JVM(env);
    for (jsize i = 0; i < array_length(jni_ref(ids)); i++) {
        jlong result = measure(env, ARRAY_ELEMENTS(jlong, jni_ref(ids))[i], quantity);
        ARRAY_ELEMENTS(jlong, jni_ref(results))[i] = result;
        java_thread_poll(thread);
    }
}

static jlong GetThreadCpuTimeWithKind(JNIEnv *env, jlong id, UNUSED jboolean with_system_time) {
    return measure(env, id, cpu_time);
}

static void GetThreadCpuTimesWithKind(JNIEnv *env, jlongArray ids, jlongArray times,
                                      UNUSED jboolean with_system_time) {
    measure_each(env, ids, times, cpu_time);
}

static jlong GetOneThreadAllocatedMemory(JNIEnv *env, jlong id) {
    return measure(env, id, allocated_bytes);
}

static void GetThreadAllocatedMemory(JNIEnv *env, jlongArray ids, jlongArray sizes) {
    measure_each(env, ids, sizes, allocated_bytes);
}

static jlong GetTotalThreadAllocatedMemory(UNUSED JNIEnv *env) {
    SPIN_GUARD(&java_threads_lock);
    uint64_t total = java_thread_counts.bytes_of_ended;
    for (const JavaThread *each = java_threads; each; each = each->next)
        total += each->allocated_bytes;
    return (jlong)total;
}

void management_install_threads(ManagementTable *table) {
    INSTALL(DumpThreads);
    INSTALL(GetThreadInfo);
    INSTALL(FindDeadlocks);
    INSTALL(FindCircularBlockedThreads);
    INSTALL(GetThreadCpuTimeWithKind);
    INSTALL(GetThreadCpuTimesWithKind);
    INSTALL(GetOneThreadAllocatedMemory);
    INSTALL(GetThreadAllocatedMemory);
    INSTALL(GetTotalThreadAllocatedMemory);
}
