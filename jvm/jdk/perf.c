// jdk.internal.perf.Perf: counters that the JDK keeps about itself. No other process can read them here, so
// each is just a buffer.
#include "jvm/jdk/natives.h"
#include "jvm/jni/entry.h"
#include "jvm/runtime/native_memory.h"
#include "kernel/clock.h"

#include <string.h>

#define J_BYTE_BUFFER "Ljava/nio/ByteBuffer;"

// A counter lasts as long as the JVM. `initial` has `initial_size` bytes, and the rest are zero.
static Value new_counter(JavaThread *thread, const void *initial, size_t initial_size, size_t size) {
    void *contents = native_allocate(thread, size);
    if (!contents)
        return VALUE_VOID;
    memcpy(memset(contents, 0, size), initial, initial_size);
    return value_ref(jni_new_direct_buffer(thread, contents, (int32_t)size));
}

// (String name, int variability, int units, long value)
BUILTIN(create_long) {
    if (!natives_require(thread, arguments[1].ref))
        return VALUE_VOID;
    return new_counter(thread, &arguments[4].l, sizeof(int64_t), sizeof(int64_t));
}

// (String name, int variability, int units, byte[] value, int maximum_length)
BUILTIN(create_byte_array) {
    Ref value = arguments[4].ref;
    if (!natives_require(thread, arguments[1].ref) || !natives_require(thread, value))
        return VALUE_VOID;
    int32_t size = MAX(arguments[5].i, 0);
    return new_counter(thread, ARRAY_ELEMENTS(int8_t, value), MIN(array_length(value), size),
                       size + (size_t)1);
}

// As on a HotSpot with -XX:-UsePerfData.
BUILTIN(attach) {
    THROW(thread, IllegalArgumentException, "Ibrik publishes no performance data");
    return VALUE_VOID;
}

BUILTIN(counter) {
    return value_long((int64_t)clock_monotonic());
}

BUILTIN(frequency) {
    return value_long(SECOND);
}

static const Builtin perf_builtins[] = {
    {"registerNatives", "()V", natives_do_nothing},
    {"createLong", "(" J_STRING "IIJ)" J_BYTE_BUFFER, create_long},
    {"createByteArray", "(" J_STRING "II[BI)" J_BYTE_BUFFER, create_byte_array},
    {"attach", "(" J_STRING "II)" J_BYTE_BUFFER, attach},
    {"highResCounter", "()J", counter},
    {"highResFrequency", "()J", frequency},
    {0},
};

void perf_natives_start(void) {
    builtins_register("jdk/internal/perf/Perf", perf_builtins);
}
