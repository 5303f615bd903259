#include "jvm/jdk/jdk.h"

#include "jvm/jdk/intrinsics/intrinsics.h"
#include "jvm/jdk/natives.h"
#include "jvm/jdk/unsafe.h"

void jdk_start(void) {
    object_natives_start();
    system_natives_start();
    signal_natives_start();
    thread_natives_start();
    class_natives_start();
    class_nesting_natives_start();
    constant_pool_natives_start();
    reflection_natives_start();
    reflective_call_natives_start();
    array_natives_start();
    caller_natives_start();
    access_control_natives_start();
    stack_trace_natives_start();
    stack_walker_natives_start();
    unsafe_start();
    intrinsics_start();
    perf_natives_start();
    operating_system_natives_start();
}
