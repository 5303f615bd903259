// Notifications of collections and of crossed thresholds. A collection leaves its report in a queue, and a
// service thread, started when a program first asks for any, tells the listeners.
#include "jvm/heap/heap.h"
#include "jvm/jdk/management/management.h"
#include "jvm/runtime/boxes.h"
#include "jvm/threads/lifecycle.h"
#include "kernel/clock.h"
#include "kernel/uptime.h"

// If listeners fall further behind than this, they miss collections.
enum { QUEUE_SIZE = 64 };

typedef struct {
    Ref *object;      // a sun.management.Sensor, or NULL
    size_t threshold; // zero for none
    bool is_on;
} Sensor;

typedef struct {
    unsigned manager;
    ManagerReport report;
} Event;

static Sensor usage_sensors[POOL_LIMIT + OTHER_POOL_COUNT], collection_sensors[POOL_LIMIT];
static bool wants_collections[MANAGER_LIMIT];

// One thread at a time writes, and the service thread reads.
static Event queue[QUEUE_SIZE];
static size_t written_count, read_count;
static Thread *service; // NULL until it runs

static void wake_service(void) {
    Thread *waiter = __atomic_load_n(&service, __ATOMIC_SEQ_CST); // partner: run_service
    if (waiter)
        thread_unpark(waiter);
}

static void note_collection(unsigned manager) {
    if (written_count - __atomic_load_n(&read_count, __ATOMIC_ACQUIRE) < QUEUE_SIZE) {
        queue[written_count % QUEUE_SIZE] = (Event){manager, pools_report_manager(manager)};
        __atomic_fetch_add(&written_count, 1, __ATOMIC_SEQ_CST); // partner: run_service
    }
    wake_service();
}

// A sensor of collections fires each time; one of usage only when the threshold is crossed.
static void update_sensor(JavaThread *thread, Sensor *sensor, MemoryUsage usage, bool fires_again) {
    HANDLE_SCOPE(thread);
    bool was_on = sensor->is_on;
    sensor->is_on = sensor->object && sensor->threshold && usage.used >= sensor->threshold;
    if (sensor->is_on && (fires_again || !was_on)) {
        Handle figures = handle_new(thread, management_new_usage(thread, usage));
        if (*figures)
            CALL_KNOWN(thread, Sensor, trigger, value_ref(*sensor->object), value_int(1),
                       value_ref(*figures));
    } else if (was_on && !sensor->is_on) {
        CALL_KNOWN(thread, Sensor, clear, value_ref(*sensor->object));
    }
    exception_take(thread); // a listener's failure is not the service's
}

static Handle new_array(JavaThread *thread, KnownRow element, unsigned length) {
    Class *class = thread->exception ? NULL : well_known_class(thread, element);
    return handle_new(thread, natives_new_array(thread, class, (int32_t)length));
}

static Ref new_collection_info(JavaThread *thread, Handle bean, const ManagerReport *report) {
    Handle before = new_array(thread, KNOWN_MemoryUsage, management_pool_count());
    Handle after = new_array(thread, KNOWN_MemoryUsage, management_pool_count());
    Handle attributes = new_array(thread, KNOWN_Integer, 1);
    if (!*attributes || !management_describe_collection(thread, report, before, after))
        return 0;
    SET_ELEMENT(*attributes, 0, box_new(thread, TYPE_INT, value_int((int32_t)report->worker_count)));
    Handle info = handle_new(thread, thread->exception ? 0 : KNOWN_INSTANCE(thread, GcInfo));
    Ref builder =
        *info ? CALL_KNOWN(thread, GarbageCollectorExtImpl, getGcInfoBuilder, value_ref(*bean)).ref : 0;
    if (!thread->exception)
        CALL(thread, LOADED_METHOD(GcInfo, construct), value_ref(*info), value_ref(builder),
             {.bits = report->collection_count}, {.bits = uptime_at(report->start) / MILLISECOND},
             {.bits = uptime_at(report->end) / MILLISECOND}, value_ref(*before), value_ref(*after),
             value_ref(*attributes));
    return thread->exception ? 0 : *info;
}

static void announce_collection(JavaThread *thread, const Event *event) {
    HANDLE_SCOPE(thread);
    const ManagerReport *report = &event->report;
    Handle bean = handle_new(thread, management_manager_bean(thread, event->manager));
    Handle info = handle_new(thread, new_collection_info(thread, bean, report));
    Handle name = handle_new(thread, natives_interned(thread, report->name));
    Handle action = handle_new(thread, natives_interned(thread, report->action));
    Handle cause = handle_new(thread, natives_interned(thread, report->cause));
    if (!thread->exception)
        CALL_KNOWN(thread, GarbageCollectorExtImpl, createGCNotification, value_ref(*bean),
                   {.bits = clock_wall() / MILLISECOND}, value_ref(*name), value_ref(*action),
                   value_ref(*cause), value_ref(*info));
    exception_take(thread);
}

static void serve_event(JavaThread *thread, Event event) {
    if (wants_collections[event.manager])
        announce_collection(thread, &event);
    for (unsigned pool = 0; pool < pools_count(); pool++) {
        update_sensor(thread, &usage_sensors[pool], event.report.before[pool], false);
        if (pool < event.report.pool_count)
            update_sensor(thread, &collection_sensors[pool], event.report.after[pool], true);
    }
}

static void run_service(JavaThread *thread) {
    __atomic_store_n(&service, thread->kernel_thread, __ATOMIC_SEQ_CST); // partner: wake_service
    for (;; thread_park(DEADLINE_NEVER)) {
        for (; read_count != __atomic_load_n(&written_count, __ATOMIC_SEQ_CST);
             __atomic_fetch_add(&read_count, 1, __ATOMIC_RELEASE))
            serve_event(thread, queue[read_count % QUEUE_SIZE]);
        for (unsigned pool = 0; pool < management_pool_count(); pool++)
            update_sensor(thread, &usage_sensors[pool], management_pool_report(pool).current, false);
    }
}

static void need_service(JavaThread *thread) {
    if (__atomic_exchange_n(&pools_listener, note_collection, __ATOMIC_SEQ_CST))
        wake_service();
    else
        java_thread_start_service(thread, "Notification Thread", run_service);
}

static Sensor *sensor_of(jobject pool, ThresholdKind kind) {
    Sensor *sensors = kind <= THRESHOLD_USAGE_LOW ? usage_sensors : collection_sensors;
    return &sensors[management_pool_index(jni_ref(pool))];
}

// The JDK does this once for each sensor.
static void SetPoolSensor(JNIEnv *env, jobject pool, ThresholdKind kind, jobject sensor) {
    ENTER_JVM(env);
    if (!(sensor_of(pool, kind)->object = root_add(&roots_strong, jni_ref(sensor))))
        throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
}

// The JDK always gives the low and the high threshold the same value.
static jlong SetPoolThreshold(JNIEnv *env, jobject pool, ThresholdKind kind, jlong threshold) {
    ENTER_JVM(env);
    jlong previous =
        (jlong)__atomic_exchange_n(&sensor_of(pool, kind)->threshold, threshold, __ATOMIC_SEQ_CST);
    need_service(thread);
    return previous;
}

static void SetGCNotificationEnabled(JNIEnv *env, jobject manager, jboolean is_enabled) {
    ENTER_JVM(env);
    wants_collections[management_manager_index(jni_ref(manager))] = is_enabled;
    need_service(thread);
}

void management_install_notifications(ManagementTable *table) {
    INSTALL(SetPoolSensor);
    INSTALL(SetPoolThreshold);
    INSTALL(SetGCNotificationEnabled);
}
