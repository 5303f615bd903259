// Time, processors and the way out, and the features that the JDK asks about and this JVM lacks.
#include "kernel/system.h"
#include "jvm/heap/heap.h"
#include "jvm/jdk/natives.h"
#include "jvm/jni/entry.h"
#include "jvm/measuring/window.h"
#include "jvm/options/options.h"
#include "kernel/clock.h"

JVM_FUNCTION(jlong, JVM_CurrentTimeMillis, UNUSED JNIEnv *env, UNUSED jclass unused) {
    return (jlong)(clock_wall() / MILLISECOND);
}

JVM_FUNCTION(jlong, JVM_NanoTime, UNUSED JNIEnv *env, UNUSED jclass unused) {
    return (jlong)clock_monotonic();
}

JVM_FUNCTION(jint, JVM_ActiveProcessorCount, void) {
    return (jint)(options.active_processor_count ?: thread_open_core_count());
}

JVM_FUNCTION(jboolean, JVM_SupportsCX8, void) {
    return __atomic_always_lock_free(sizeof(jlong), NULL);
}

JVM_FUNCTION(jboolean, JVM_IsUseContainerSupport, void) {
    return JNI_FALSE;
}

JVM_FUNCTION(void, JVM_Halt, jint status) {
    ENTER_JVM(jni_env(java_thread_current()));
    window_finish();
    heap_finish();
    system_exit(status & UINT8_MAX);
}

BUILTIN(current_time_millis) {
    return value_long(JVM_CurrentTimeMillis(NULL, NULL));
}

BUILTIN(nano_time) {
    return value_long(JVM_NanoTime(NULL, NULL));
}

// Nanoseconds from a given second until now. -1 asks for a second that is nearer.
BUILTIN(nano_time_adjustment) {
    const int64_t limit = (int64_t)1 << 32;
    uint64_t now = clock_wall();
    int64_t seconds = (int64_t)(now / SECOND) - arguments[0].l;
    if (seconds >= limit || seconds <= -limit)
        return value_long(-1);
    return value_long(seconds * (int64_t)SECOND + (int64_t)(now % SECOND));
}

BUILTIN(temporary_directory) {
    return value_ref(natives_interned(thread, "/tmp"));
}

BUILTIN(zero) {
    return value_long(0);
}

static const Builtin system_builtins[] = {
    {"currentTimeMillis", "()J", current_time_millis}, {"nanoTime", "()J", nano_time}, {0}};
static const Builtin shutdown_builtins[] = {{"beforeHalt", "()V", natives_do_nothing}, {0}};
static const Builtin vm_builtins[] = {
    {"initialize", "()V", natives_do_nothing}, // it would only register the next
    {"getNanoTimeAdjustment", "(J)J", nano_time_adjustment},
    {0},
};
static const Builtin support_builtins[] = {{"getVMTemporaryDirectory", "()" J_STRING, temporary_directory},
                                           {0}};

// There is no archive of shared classes, as with HotSpot's -Xshare:off.
static const Builtin sharing_builtins[] = {
    {"isSharingEnabled0", "()Z", zero},
    {"isDumpingArchive0", "()Z", zero},
    {"isDumpingClassList0", "()Z", zero},
    {"getRandomSeedForDumping", "()J", zero},
    {"initializeFromArchive", "(" J_CLASS ")V", natives_do_nothing},
    {0},
};

// Told of no vector registers, the Vector API runs its own Java code.
static const Builtin vector_builtins[] = {
    {"registerNatives", "()I", zero},
    {"getMaxLaneCount", "(" J_CLASS ")I", zero},
    {0},
};

void system_natives_start(void) {
    builtins_register("java/lang/System", system_builtins);
    builtins_register("java/lang/Shutdown", shutdown_builtins);
    builtins_register("jdk/internal/misc/VM", vm_builtins);
    builtins_register("jdk/internal/vm/VMSupport", support_builtins);
    builtins_register("jdk/internal/misc/CDS", sharing_builtins);
    builtins_register("jdk/internal/vm/vector/VectorSupport", vector_builtins);
}
