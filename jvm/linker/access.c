#include "jvm/linker/access.h"

#include "jvm/linker/arrays.h"
#include "jvm/linker/describe.h"
#include "jvm/linker/mirror.h"
#include "jvm/linker/module.h"
#include "jvm/linker/resolve.h"
#include "jvm/linker/subtype.h"
#include "jvm/runtime/exceptions.h"

#include <string.h>

bool class_is_magic_accessor(const Class *class) {
    const Class *magic = LOADED_CLASS(MagicAccessorImpl);
    return magic && class_is_subtype(class, magic);
}

bool class_can_access(const Class *accessor, const Class *class) {
    class = class_element(class);
    if (class_is_primitive(class) || class_is_in_same_package(accessor, class))
        return true;
    const Module *module = class_module(accessor);
    return ((class->access & JVM_ACC_PUBLIC) && module_reads(module, class_module(class)) &&
            package_is_exported_to(class->package, module)) ||
           class_is_magic_accessor(accessor);
}

__attribute__((cold, noinline)) static void throw_inaccessible(JavaThread *thread, const Class *accessor,
                                                               const Class *class) {
    if (class->access & JVM_ACC_PUBLIC)
        THROW(thread, IllegalAccessError, "%s", describe_module_barrier(thread, accessor, class).text);
    else
        THROW(thread, IllegalAccessError, "failed to access class %s from class %s (%s)",
              names_class(class).text, names_class(accessor).text, describe_places(class, accessor).text);
}

bool class_check_access(JavaThread *thread, const Class *accessor, const Class *class) {
    if (class_can_access(accessor, class))
        return true;
    throw_inaccessible(thread, accessor, class_element(class));
    return false;
}

bool security_manager_is_installed(void) {
    return GET_REF(class_mirror(LOADED_CLASS(System)), System, security);
}

bool class_check_package_access(JavaThread *thread, const Class *user, const Loader *loader,
                                const Class *class) {
    if (loader->host == &boot_loader || !security_manager_is_installed() || thread->is_checking_package)
        return true;
    Ref domain = GET_REF(class_mirror(user), Class, protection_domain);
    class = class_element(class);
    if (!domain || class_is_primitive(class))
        return true;
    thread->is_checking_package = true;
    CALL(thread, LOADED_METHOD(ClassLoader, checkPackageAccess), value_ref(*loader->object),
         value_ref(class_mirror(class)), value_ref(domain));
    thread->is_checking_package = false;
    return !thread->exception;
}

// `list` is an attribute that counts and then lists Class entries of `holder`.
static bool lists_name_of(const Class *holder, Bytes list, const Class *class) {
    for (unsigned i = 1; list.data && i <= bytes_u2_at(list, 0); i++)
        if (pool_text(&holder->pool, bytes_u2_at(list, i)) == class->name)
            return true;
    return false;
}

bool class_permits(const Class *super, const Class *class) {
    return class_module(super) == class_module(class) &&
           ((class->access & JVM_ACC_PUBLIC) || class_is_in_same_package(super, class)) &&
           lists_name_of(super, super->permitted_subclasses, class);
}

// The class becomes its own host. The reason is only for messages, so it may be lost when memory is short.
static Class *disown(Class *class, Name reason) {
    class->nest_host_error = arena_copy(&class->loader->arena, reason.text, strlen(reason.text) + 1);
    return class;
}

static Class *validate_nest_host(JavaThread *thread, Class *class) {
    if (!class->nest_host_attribute.data || class->is_hidden)
        return class;
    unsigned index = bytes_u2_at(class->nest_host_attribute, 0);
    Class *host = resolve_class(thread, class, index);
    if (exception_is(thread, "java/lang/VirtualMachineError"))
        return NULL;
    if (!host)
        return disown(class,
                      describe_missing_host(class, pool_text(&class->pool, index), exception_take(thread)));
    if (!class_is_in_same_package(host, class))
        return disown(class, describe_wrong_host(class, host, "types are in different packages"));
    if (class_is_array(host))
        return disown(class, describe_wrong_host(class, host, "host is not an instance class"));
    if (!lists_name_of(host, host->nest_members, class))
        return disown(class, describe_wrong_host(class, host, "current type is not listed as a nest member"));
    return host;
}

Class *class_nest_host(JavaThread *thread, Class *class) {
    Class *host = class->nest_host;
    // Resolution is remembered, so threads that race here find the same host.
    if (!host && (host = validate_nest_host(thread, class)))
        class->nest_host = host;
    return host;
}

bool class_is_nestmate(JavaThread *thread, Class *first, Class *second) {
    Class *host = class_nest_host(thread, first);
    return host && host == class_nest_host(thread, second);
}

static bool can_access_protected(const Class *accessor, const Class *referenced, const Class *holder,
                                 unsigned access) {
    if (class_is_interface(holder) || !class_is_subtype(accessor, holder))
        return false;
    return (access & JVM_ACC_STATIC) || referenced == holder || class_is_subtype(accessor, referenced) ||
           class_is_subtype(referenced, accessor);
}

bool member_is_accessible(JavaThread *thread, Class *accessor, const Class *referenced, Class *holder,
                          unsigned access) {
    if ((access & JVM_ACC_PUBLIC) || accessor == holder || class_is_magic_accessor(accessor))
        return true;
    if (access & JVM_ACC_PRIVATE)
        return class_is_nestmate(thread, accessor, holder);
    return class_is_in_same_package(accessor, holder) ||
           ((access & JVM_ACC_PROTECTED) && can_access_protected(accessor, referenced, holder, access));
}
