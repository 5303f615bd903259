#include "jvm/jdk/class_nesting.h"

#include "jvm/classfile/names.h"
#include "jvm/jdk/natives.h"
#include "jvm/linker/access.h"
#include "jvm/linker/resolve.h"

static unsigned entry_count(Bytes attribute) {
    return attribute.data ? bytes_u2_at(attribute, 0) : 0;
}

static InnerClass inner_class_at(const Class *class, unsigned number) {
    Bytes body = class->inner_classes;
    size_t first = 1 + 4 * (size_t)number;
    return (InnerClass){bytes_u2_at(body, first), bytes_u2_at(body, first + 1), bytes_u2_at(body, first + 2),
                        bytes_u2_at(body, first + 3)};
}

static bool is_name_at(const Class *holder, unsigned index, const Class *named) {
    return index && pool_text(&holder->pool, index) == named->name;
}

bool class_nesting_own_entry(const Class *class, InnerClass *entry) {
    for (unsigned i = 0; i < entry_count(class->inner_classes); i++) {
        *entry = inner_class_at(class, i);
        if (is_name_at(class, entry->inner_index, class))
            return true;
    }
    return false;
}

static bool declares_member(const Class *outer, InnerClass entry) {
    return entry.inner_index && is_name_at(outer, entry.outer_index, outer);
}

// A class is a member of another only if the other says so too.
static bool check_membership(JavaThread *thread, Class *outer, const Class *inner) {
    for (unsigned i = 0; i < entry_count(outer->inner_classes); i++) {
        InnerClass entry = inner_class_at(outer, i);
        if (declares_member(outer, entry) && is_name_at(outer, entry.inner_index, inner) &&
            resolve_class(thread, outer, entry.inner_index) == inner)
            return true;
        if (thread->exception)
            return false;
    }
    THROW(thread, IncompatibleClassChangeError, "%s and %s disagree on InnerClasses attribute",
          names_class(outer).text, names_class(inner).text);
    return false;
}

BUILTIN(get_declaring_class) {
    Class *class = mirror_class(arguments[0].ref);
    InnerClass entry;
    if (!class_nesting_own_entry(class, &entry) || !entry.outer_index)
        return value_mirror(NULL);
    Class *outer = resolve_class(thread, class, entry.outer_index);
    return value_mirror(outer && check_membership(thread, outer, class) ? outer : NULL);
}

BUILTIN(get_declared_classes) {
    Class *class = mirror_class(arguments[0].ref);
    ObjectList members = {0};
    for (unsigned i = 0; i < entry_count(class->inner_classes) && !thread->exception; i++) {
        InnerClass entry = inner_class_at(class, i);
        Class *inner = declares_member(class, entry) ? resolve_class(thread, class, entry.inner_index) : NULL;
        if (inner)
            object_list_add(thread, &members, class_mirror(inner));
    }
    return value_ref(object_list_finish(thread, &members, LOADED_CLASS(Class)));
}

BUILTIN(get_simple_binary_name) {
    const Class *class = mirror_class(arguments[0].ref);
    InnerClass entry;
    bool has_name = class_nesting_own_entry(class, &entry) && entry.name_index;
    return value_ref(has_name ? natives_interned_symbol(thread, pool_utf8(&class->pool, entry.name_index))
                              : 0);
}

// The enclosing class, then the name and descriptor of the method, or nulls outside one.
BUILTIN(get_enclosing_method) {
    Class *class = mirror_class(arguments[0].ref);
    Bytes attribute = class->enclosing_method;
    Class *outer = attribute.data ? resolve_class(thread, class, bytes_u2_at(attribute, 0)) : NULL;
    Handle result = handle_new(thread, outer ? natives_new_array(thread, LOADED_CLASS(Object), 3) : 0);
    if (!*result)
        return value_ref(0);
    array_set_ref(*result, 0, class_mirror(outer));
    unsigned method_index = bytes_u2_at(attribute, 1);
    if (method_index) {
        const Constant *method = &class->pool.entries[method_index];
        const Symbol *name = pool_utf8(&class->pool, method->name_and_type.name_index);
        const Symbol *descriptor = pool_utf8(&class->pool, method->name_and_type.descriptor_index);
        SET_ELEMENT(*result, 1, natives_interned_symbol(thread, name));
        SET_ELEMENT(*result, 2, natives_interned_symbol(thread, descriptor));
    }
    return value_ref(*result);
}

// Lists of nest members and of permitted subclasses leave out those that cannot be loaded.
static Class *resolve_listed_class(JavaThread *thread, Class *holder, Bytes list, unsigned number) {
    Class *class = resolve_class(thread, holder, bytes_u2_at(list, 1 + (size_t)number));
    if (!class && !exception_is(thread, "java/lang/VirtualMachineError"))
        exception_take(thread);
    return class && !class_is_array(class) ? class : NULL;
}

BUILTIN(get_nest_host) {
    return value_mirror(class_nest_host(thread, mirror_class(arguments[0].ref)));
}

BUILTIN(get_nest_members) {
    Class *host = class_nest_host(thread, mirror_class(arguments[0].ref));
    if (!host)
        return VALUE_VOID;
    ObjectList members = {0};
    object_list_add(thread, &members, class_mirror(host));
    for (unsigned i = 0; i < entry_count(host->nest_members) && !thread->exception; i++) {
        Class *member = resolve_listed_class(thread, host, host->nest_members, i);
        if (member && class_nest_host(thread, member) == host)
            object_list_add(thread, &members, class_mirror(member));
    }
    return value_ref(object_list_finish(thread, &members, LOADED_CLASS(Class)));
}

BUILTIN(are_nestmates) {
    return value_int(
        class_is_nestmate(thread, mirror_class(arguments[0].ref), mirror_class(arguments[1].ref)));
}

BUILTIN(get_permitted_subclasses) {
    Class *class = mirror_class(arguments[0].ref);
    if (!class->permitted_subclasses.data)
        return value_ref(0);
    ObjectList subclasses = {0};
    for (unsigned i = 0; i < entry_count(class->permitted_subclasses) && !thread->exception; i++) {
        const Class *subclass = resolve_listed_class(thread, class, class->permitted_subclasses, i);
        if (subclass)
            object_list_add(thread, &subclasses, class_mirror(subclass));
    }
    return value_ref(object_list_finish(thread, &subclasses, LOADED_CLASS(Class)));
}

static const Builtin class_builtins[] = {
    {"getDeclaringClass0", "()" J_CLASS, get_declaring_class},
    {"getDeclaredClasses0", "()[" J_CLASS, get_declared_classes},
    {"getSimpleBinaryName0", "()" J_STRING, get_simple_binary_name},
    {"getEnclosingMethod0", "()[" J_OBJECT, get_enclosing_method},
    {"getNestHost0", "()" J_CLASS, get_nest_host},
    {"getNestMembers0", "()[" J_CLASS, get_nest_members},
    {"getPermittedSubclasses0", "()[" J_CLASS, get_permitted_subclasses},
    {0},
};
static const Builtin reflection_builtins[] = {{"areNestMates", "(" J_CLASS J_CLASS ")Z", are_nestmates}, {0}};

void class_nesting_natives_start(void) {
    builtins_register("java/lang/Class", class_builtins);
    builtins_register("jdk/internal/reflect/Reflection", reflection_builtins);
}
