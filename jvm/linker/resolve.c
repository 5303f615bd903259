// Resolution of classes and of the constants that ldc loads.
#include "jvm/linker/resolve.h"

#include "jvm/heap/intern.h"
#include "jvm/invoke/constants.h"
#include "jvm/linker/access.h"
#include "jvm/linker/failure.h"
#include "jvm/linker/load.h"
#include "jvm/linker/member_reference.h"
#include "jvm/linker/memo.h"
#include "jvm/runtime/strings.h"

Class *resolve_class(JavaThread *thread, Class *holder, unsigned index) {
    void **slot = &holder->pool.resolved[index];
    Class *class = memo_recall(thread, slot);
    if (class || thread->exception)
        return class;
    class = class_load(thread, holder->loader, pool_text(&holder->pool, index));
    bool is_allowed = class && class_check_package_access(thread, holder, holder->loader, class) &&
                      class_check_access(thread, holder, class);
    return memo_record(thread, holder, slot, is_allowed ? class : NULL);
}

Ref resolve_string(JavaThread *thread, const Symbol *text) {
    Ref string = string_from_symbol(thread, text);
    if (string && !(string = intern_string(string)))
        throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
    return string;
}

// Null is a value too, so only a pending exception means failure.
static Ref compute_constant(JavaThread *thread, Class *holder, unsigned index) {
    switch (holder->pool.tags[index]) {
    case JVM_CONSTANT_String: return resolve_string(thread, pool_text(&holder->pool, index));
    case JVM_CONSTANT_MethodType: return invoke_method_type(thread, holder, pool_text(&holder->pool, index));
    case JVM_CONSTANT_MethodHandle: return invoke_method_handle_constant(thread, holder, index);
    default: return invoke_dynamic_constant(thread, holder, index);
    }
}

const Ref *resolve_constant(JavaThread *thread, Class *holder, unsigned index) {
    if (holder->pool.tags[index] == JVM_CONSTANT_Class) {
        Class *class = resolve_class(thread, holder, index);
        return class ? class->mirror : NULL;
    }
    void **slot = &holder->pool.resolved[index];
    Ref *root = memo_recall(thread, slot);
    if (root || thread->exception)
        return root;
    Ref value = compute_constant(thread, holder, index);
    root = thread->exception ? NULL : loader_add_root(thread, holder->loader, value);
    Ref *agreed = memo_record(thread, holder, slot, root);
    if (root && root != agreed)
        root_remove(&holder->loader->roots, root);
    return agreed;
}

bool member_reference_read(JavaThread *thread, Class *holder, unsigned index, MemberReference *reference) {
    *reference = (MemberReference){
        .class = resolve_class(thread, holder, holder->pool.entries[index].member.class_index),
        .name = pool_member_name(&holder->pool, index),
        .descriptor = pool_member_descriptor(&holder->pool, index),
        .accessor = holder,
        .user = holder,
    };
    return reference->class;
}
