// Object, String, and the bits of floating-point numbers.
#include "jvm/classfile/names.h"
#include "jvm/heap/array_copy.h"
#include "jvm/heap/barrier.h"
#include "jvm/heap/intern.h"
#include "jvm/jdk/natives.h"
#include "jvm/linker/subtype.h"
#include "jvm/threads/monitor.h"

BUILTIN(get_class) {
    return value_mirror(ref_class(arguments[0].ref));
}

BUILTIN(identity_hash_code) {
    return value_int(arguments[0].ref ? object_identity_hash(thread, arguments[0].ref) : 0);
}

BUILTIN(clone_object) {
    const Class *class = ref_class(arguments[0].ref);
    // The collector could not tell a copy of a Reference from one that it has already dealt with.
    bool is_cloneable = class_is_array(class) || (class->layout != LAYOUT_WEAK_REFERENCE &&
                                                  class_is_subtype(class, LOADED_CLASS(Cloneable)));
    if (is_cloneable)
        return value_ref(allocate_clone(thread, &arguments[0].ref));
    THROW(thread, CloneNotSupportedException, "%s", names_class(class).text);
    return VALUE_VOID;
}

// Null if it might need a collection, a poll or an exception.
static Ref clone_quickly(Ref original) {
    const Class *class = ref_class(original);
    if (class_is_array(class))
        return array_length(original) <= ARRAY_SHORT_LENGTH
                   ? array_copy_of_short(original, 0, array_length(original))
                   : 0;
    if (class->layout != LAYOUT_INSTANCE || class->has_finalizer ||
        !class_itable_row(class, LOADED_CLASS(Cloneable)))
        return 0;
    Ref copy = allocate_in_tlab(class, class->instance_size);
    if (copy)
        barrier_clone(copy, original);
    return copy;
}

BUILTIN(clone_leaf) {
    Ref copy = clone_quickly(arguments[0].ref);
    return copy ? value_ref(copy) : INTRINSIC_DECLINED;
}

BUILTIN(wait_for_notification) {
    if (arguments[1].l < 0)
        THROW(thread, IllegalArgumentException, "timeout value is negative");
    else
        monitor_wait(thread, &arguments[0].ref, arguments[1].l);
    return VALUE_VOID;
}

BUILTIN(notify) {
    monitor_notify(thread, arguments[0].ref, false);
    return VALUE_VOID;
}

BUILTIN(notify_all) {
    monitor_notify(thread, arguments[0].ref, true);
    return VALUE_VOID;
}

BUILTIN(intern) {
    Ref interned = intern_string(arguments[0].ref);
    if (!interned)
        throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
    return value_ref(interned);
}

BUILTIN(is_big_endian) {
    return value_int(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

BUILTIN(same_bits) {
    return arguments[0];
}

static const Builtin object_builtins[] = {
    {"getClass", "()" J_CLASS, get_class},
    {"hashCode", "()I", identity_hash_code},
    {"clone", "()" J_OBJECT, clone_object},
    {"wait", "(J)V", wait_for_notification},
    {"notify", "()V", notify},
    {"notifyAll", "()V", notify_all},
    {0},
};
static const Builtin object_leaves[] = {{"clone", "()" J_OBJECT, clone_leaf}, {0}};
static const Builtin system_builtins[] = {{"identityHashCode", "(" J_OBJECT ")I", identity_hash_code}, {0}};
static const Builtin string_builtins[] = {{"intern", "()" J_STRING, intern}, {0}};
static const Builtin utf16_builtins[] = {{"isBigEndian", "()Z", is_big_endian}, {0}};
static const Builtin float_builtins[] = {
    {"floatToRawIntBits", "(F)I", same_bits}, {"intBitsToFloat", "(I)F", same_bits}, {0}};
static const Builtin double_builtins[] = {
    {"doubleToRawLongBits", "(D)J", same_bits}, {"longBitsToDouble", "(J)D", same_bits}, {0}};

void object_natives_start(void) {
    builtins_register("java/lang/Object", object_builtins);
    leaves_register("java/lang/Object", object_leaves);
    builtins_register("java/lang/System", system_builtins);
    builtins_register("java/lang/String", string_builtins);
    builtins_register("java/lang/StringUTF16", utf16_builtins);
    builtins_register("java/lang/Float", float_builtins);
    builtins_register("java/lang/Double", double_builtins);
}
