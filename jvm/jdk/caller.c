// Who is calling, with the frames of reflection and of method handles left out.
#include "jvm/jdk/caller.h"
#include "jvm/interpreter/stack_walk.h"
#include "jvm/jdk/natives.h"
#include "jvm/linker/loader.h"
#include "jvm/linker/subtype.h"

static bool extends(const Method *method, const Class *lazy_class) {
    return lazy_class && class_is_subtype(method->holder, lazy_class);
}

bool caller_is_go_between(const Method *method) {
    return (method->flags & METHOD_LAMBDA_FORM) || method == LOADED_METHOD(Method, invoke) ||
           extends(method, LOADED_CLASS(MethodAccessorImpl));
}

BUILTIN(get_caller_class) {
    StackWalk walk = stack_walk_start(thread);
    stack_walk_next(&walk); // this very method
    if (stack_walk_next(&walk) && !(walk.method->flags & METHOD_CALLER_SENSITIVE)) {
        THROW(thread, InternalError, "CallerSensitive annotation expected at frame 1");
        return VALUE_VOID;
    }
    while (stack_walk_next(&walk))
        if (!caller_is_go_between(walk.method))
            return value_mirror(walk.method->holder);
    return value_mirror(NULL);
}

BUILTIN(get_class_context) {
    ObjectList classes = {0};
    for (StackWalk walk = stack_walk_start(thread); stack_walk_next(&walk);)
        if (!caller_is_go_between(walk.method) && !(walk.method->access & JVM_ACC_NATIVE))
            object_list_add(thread, &classes, class_mirror(walk.method->holder));
    return value_ref(object_list_finish(thread, &classes, LOADED_CLASS(Class)));
}

// Where deserialization looks for classes.
BUILTIN(latest_user_defined_loader) {
    for (StackWalk walk = stack_walk_start(thread); stack_walk_next(&walk);) {
        Ref loader = class_loader_object(walk.method->holder);
        if (loader && ref_class(loader) != LOADED_CLASS(PlatformClassLoader) &&
            !extends(walk.method, LOADED_CLASS(MagicAccessorImpl)))
            return value_ref(loader);
    }
    return value_ref(0);
}

static const Builtin reflection_builtins[] = {{"getCallerClass", "()" J_CLASS, get_caller_class}, {0}};
static const Builtin manager_builtins[] = {{"getClassContext", "()[" J_CLASS, get_class_context}, {0}};
static const Builtin vm_builtins[] = {
    {"latestUserDefinedLoader0", "()" J_CLASS_LOADER, latest_user_defined_loader}, {0}};

void caller_natives_start(void) {
    builtins_register("jdk/internal/reflect/Reflection", reflection_builtins);
    builtins_register("java/lang/SecurityManager", manager_builtins);
    builtins_register("jdk/internal/misc/VM", vm_builtins);
}
