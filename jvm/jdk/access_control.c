// java.security.AccessController: the protection domains on the stack, down to the latest doPrivileged.
#include "jvm/interpreter/stack_walk.h"
#include "jvm/jdk/natives.h"

// The parameters of AccessController.executePrivileged, which keeps them live for us to read.
enum { CONTEXT_SLOT = 1, CALLER_SLOT = 2 };

static bool is_privileged_call(const Method *method) {
    return method == LOADED_METHOD(AccessController, execute_action) ||
           method == LOADED_METHOD(AccessController, execute_exception_action);
}

// Returns whether a doPrivileged ended the walk, and if so leaves its context in `*privileged_context`.
static bool gather_domains(JavaThread *thread, ObjectList *domains, Ref *privileged_context) {
    Ref previous = 0;
    for (StackWalk walk = stack_walk_start(thread); stack_walk_next(&walk);) {
        bool is_privileged = is_privileged_call(walk.method);
        Ref class =
            is_privileged ? stack_walk_local(&walk, CALLER_SLOT).ref : class_mirror(walk.method->holder);
        Ref domain = class ? GET_REF(class, Class, protection_domain) : 0;
        if (domain && domain != previous) {
            object_list_add(thread, domains, domain);
            previous = domain;
        }
        if (is_privileged) {
            *privileged_context = stack_walk_local(&walk, CONTEXT_SLOT).ref;
            return true;
        }
    }
    return false;
}

BUILTIN(get_stack_context) {
    ObjectList list = {0};
    Ref *privileged_context = handle_new(thread, 0);
    bool is_privileged = gather_domains(thread, &list, privileged_context);
    Ref *domains = handle_new(thread, 0);
    if (list.count || list.has_failed)
        *domains = object_list_finish(thread, &list, KNOWN_CLASS(thread, ProtectionDomain));
    else if (is_privileged && !*privileged_context)
        return value_ref(0); // only privileged system code, which may do anything
    Ref context = thread->exception ? 0 : KNOWN_INSTANCE(thread, AccessControlContext);
    if (context) {
        SET_REF(context, AccessControlContext, context, *domains);
        SET_REF(context, AccessControlContext, privilegedContext, *privileged_context);
        KNOWN_FIELD(bool, context, AccessControlContext, isPrivileged) = is_privileged;
        KNOWN_FIELD(bool, context, AccessControlContext, isAuthorized) = true;
    }
    return value_ref(context);
}

BUILTIN(get_inherited_context) {
    return value_ref(GET_REF(thread->object, Thread, inheritedAccessControlContext));
}

static const Builtin controller_builtins[] = {
    {"getStackAccessControlContext", "()" J_ACCESS_CONTEXT, get_stack_context},
    {"getInheritedAccessControlContext", "()" J_ACCESS_CONTEXT, get_inherited_context},
    {"ensureMaterializedForStackWalk", "(" J_OBJECT ")V", natives_do_nothing},
    {0},
};

void access_control_natives_start(void) {
    builtins_register("java/security/AccessController", controller_builtins);
}
