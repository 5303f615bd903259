#include "jvm/linker/supertypes.h"

#include "jvm/linker/access.h"
#include "jvm/linker/describe.h"
#include "jvm/linker/failure.h"
#include "jvm/linker/load.h"
#include "jvm/linker/members.h"
#include "jvm/linker/name_space.h"
#include "jvm/linker/subtype.h"
#include "jvm/threads/java_stack.h"

#include <string.h>

// A definition that is waiting for one of its supertypes.
typedef struct Wait {
    struct Wait *next;
    const JavaThread *thread;
    const Loader *loader;
    const Symbol *name, *awaited;
} Wait;

// Of all threads, under linker_lock.
static Wait *waits;
static size_t wait_count;

static const Wait *find_wait(const Loader *loader, const Symbol *name) {
    const Wait *wait = waits;
    while (wait && (wait->loader != loader || wait->name != name))
        wait = wait->next;
    return wait;
}

// The name of a class that would be its own supertype, or NULL.
static const Symbol *find_cycle(const Wait *own) {
    // A cycle through several loaders shows when the thread comes round to the same definition.
    for (const Wait *wait = waits; wait; wait = wait->next)
        if (wait->thread == own->thread && wait->loader == own->loader && wait->name == own->name)
            return own->name;
    // One within a loader may be spread over threads, which would deadlock.
    const Wait *wait = own;
    for (size_t steps = 0; wait && steps <= wait_count; steps++) {
        if (wait->awaited == own->name)
            return own->awaited;
        wait = find_wait(own->loader, wait->awaited);
    }
    return NULL;
}

static const Symbol *begin_wait(Wait *wait) {
    spin_lock(&linker_lock);
    const Symbol *circular = find_cycle(wait);
    if (!circular) {
        wait->next = waits;
        waits = wait;
        wait_count++;
    }
    spin_unlock(&linker_lock);
    return circular;
}

static void end_wait(const Wait *wait) {
    spin_lock(&linker_lock);
    Wait **link = &waits;
    while (*link != wait)
        link = &(*link)->next;
    *link = wait->next;
    wait_count--;
    spin_unlock(&linker_lock);
}

static Class *load_supertype(JavaThread *thread, const Class *class, unsigned index) {
    Symbol *name = pool_text(&class->pool, index);
    Loader *loader = class->loader->host;
    Class *super = name_space_find(loader, name);
    if (super || !java_stack_check_native(thread))
        return super;
    Wait wait = {.thread = thread, .loader = loader, .name = class->name, .awaited = name};
    const Symbol *circular = begin_wait(&wait);
    if (circular) {
        THROW(thread, ClassCircularityError, "%s", circular->text);
        return NULL;
    }
    super = class_load(thread, loader, name);
    end_wait(&wait);
    return super;
}

static bool load_all(JavaThread *thread, Class *class) {
    for (unsigned i = 0; i < class->interface_count; i++)
        if (!(class->interfaces[i] = load_supertype(thread, class, class->interface_indexes[i])))
            return false;
    return !class->super_index || (class->super = load_supertype(thread, class, class->super_index));
}

static void fill_display(Class *class) {
    unsigned index = 0;
    if (class->super) {
        memcpy(class->display, class->super->display, sizeof(class->display));
        index = class_is_interface(class) ? CLASS_NOT_IN_DISPLAY : class->super->display_index + 1U;
    }
    class_enter_display(class, index);
}

static void add_row(Class *class, Class *interface) {
    if (!class_itable_row(class, interface))
        class->itable[class->itable_length++].interface = interface;
}

// The superclass's rows come first, and the rest in the order in which JVMS 5.5 initialises them.
static bool list_superinterfaces(Class *class, Arena *arena) {
    size_t inherited = class->super ? class->super->itable_length : 0;
    size_t limit = inherited;
    for (unsigned i = 0; i < class->interface_count; i++)
        limit += class->interfaces[i]->itable_length + 1;
    class->itable = ARENA_NEW(arena, ItableRow, limit);
    if (!class->itable)
        return false;
    for (; class->itable_length < inherited; class->itable_length++)
        class->itable[class->itable_length].interface = class->super->itable[class->itable_length].interface;
    for (unsigned i = 0; i < class->interface_count; i++) {
        Class *direct = class->interfaces[i];
        for (uint32_t row = 0; row < direct->itable_length; row++)
            add_row(class, direct->itable[row].interface);
        add_row(class, direct);
    }
    return true;
}

#define THROW_INCOMPATIBLE(thread, ...) (THROW(thread, IncompatibleClassChangeError, __VA_ARGS__), false)

static bool check_access(JavaThread *thread, const Class *class, const Class *super) {
    if (class_can_access(class, super))
        return true;
    bool is_interface = class_is_interface(super);
    if (super->access & JVM_ACC_PUBLIC)
        THROW(thread, IllegalAccessError, "%s check failed: %s",
              is_interface ? "superinterface" : "superclass access",
              describe_module_barrier(thread, class, super).text);
    else
        THROW(thread, IllegalAccessError, "class %s cannot access its %s %s (%s)", names_class(class).text,
              is_interface                       ? "superinterface"
              : super->access & JVM_ACC_ABSTRACT ? "abstract superclass"
                                                 : "superclass",
              names_class(super).text, describe_places(class, super).text);
    return false;
}

static bool check_superclass(JavaThread *thread, const Class *class, const Class *super) {
    if (class_is_interface(super))
        return THROW_INCOMPATIBLE(thread, "class %s has interface %s as super class", names_class(class).text,
                                  names_class(super).text);
    if (super->access & JVM_ACC_FINAL)
        return THROW_INCOMPATIBLE(thread, "class %s cannot inherit from final class %s",
                                  names_class(class).text, names_class(super).text);
    if (super->permitted_subclasses.data && !class_permits(super, class))
        return THROW_INCOMPATIBLE(thread, "class %s cannot inherit from sealed class %s",
                                  names_class(class).text, names_class(super).text);
    if (class_is_magic_accessor(super) && !class_is_boot(class) &&
        ref_class(class_loader_object(class)) != LOADED_CLASS(DelegatingClassLoader)) {
        THROW(thread, IllegalAccessError,
              "class %s loaded by %s cannot access jdk/internal/reflect superclass %s",
              names_class(class).text, describe_loader(class->loader).text, names_class(super).text);
        return false;
    }
    return check_access(thread, class, super);
}

static bool check_superinterface(JavaThread *thread, const Class *class, const Class *interface) {
    if (!class_is_interface(interface))
        return THROW_INCOMPATIBLE(
            thread, "class %s can not implement %s, because it is not an interface (%s)",
            names_class(class).text, names_class(interface).text, describe_place(interface).text);
    if (interface->permitted_subclasses.data && !class_permits(interface, class))
        return THROW_INCOMPATIBLE(thread, "class %s cannot %s sealed interface %s", names_class(class).text,
                                  class_is_interface(class) ? "extend" : "implement",
                                  names_class(interface).text);
    return check_access(thread, class, interface);
}

static bool check_not_final(JavaThread *thread, const Method *method) {
    for (const Class *super = method->holder->super; super; super = super->super) {
        const Method *other = class_declared_method(super, method->name, method->descriptor);
        if (other && (other->access & JVM_ACC_FINAL) && method_is_virtual(other) &&
            (method_is_inherited_anywhere(other) || class_is_in_same_package(super, method->holder)))
            return THROW_INCOMPATIBLE(thread, "class %s overrides final method %s.%s%s",
                                      names_class(method->holder).text, names_class(super).text,
                                      method->name->text, method->descriptor->text);
    }
    return true;
}

// Not inlined: its messages take much stack, and loading recurses.
__attribute__((noinline)) static bool check_all(JavaThread *thread, const Class *class) {
    if (class->super && !check_superclass(thread, class, class->super))
        return false;
    for (unsigned i = 0; i < class->interface_count; i++)
        if (!check_superinterface(thread, class, class->interfaces[i]))
            return false;
    for (unsigned i = 0; class->needs_verification && i < class->method_count; i++)
        if (method_is_virtual(&class->methods[i]) && !check_not_final(thread, &class->methods[i]))
            return false;
    return true;
}

bool supertypes_load(JavaThread *thread, Class *class, Arena *arena) {
    if (!load_all(thread, class))
        return false;
    fill_display(class);
    return check_all(thread, class) && succeeded_or_out_of_memory(thread, list_superinterfaces(class, arena));
}
