// jdk.internal.reflect.ConstantPool, through which the JDK reads annotations. Its `constantPoolOop` is the
// mirror of the pool's class.
#include "jvm/jdk/natives.h"
#include "jvm/jdk/reflection.h"
#include "jvm/linker/load.h"
#include "jvm/linker/members.h"
#include "jvm/linker/resolve.h"
#include "jvm/runtime/strings.h"

#define TAG(name) (1U << JVM_CONSTANT_##name)
#define METHOD_TAGS (TAG(Methodref) | TAG(InterfaceMethodref))
#define MEMBER_TAGS (METHOD_TAGS | TAG(Fieldref))
#define ANY_TAG UINT32_MAX

// The builtins take the ConstantPool, its mirror, and an index.
#define HOLDER mirror_class(arguments[1].ref)
#define POOL (&HOLDER->pool)
#define INDEX (arguments[2].i)

static const Constant *checked_entry(JavaThread *thread, const Value *arguments, uint32_t tags) {
    if (INDEX <= 0 || INDEX >= POOL->count)
        THROW(thread, IllegalArgumentException, "Constant pool index out of bounds");
    else if (!(tags >> POOL->tags[INDEX] & 1))
        THROW(thread, IllegalArgumentException, "Wrong type at constant pool index");
    else
        return &POOL->entries[INDEX];
    return NULL;
}

BUILTIN(get_constant_pool) {
    const Class *class = mirror_class(arguments[0].ref);
    Ref pool = class_is_array(class) || class_is_primitive(class) ? 0 : KNOWN_INSTANCE(thread, ConstantPool);
    if (pool)
        SET_REF(pool, ConstantPool, constantPoolOop, arguments[0].ref);
    return value_ref(pool);
}

BUILTIN(get_size) {
    return value_int(POOL->count);
}

BUILTIN(get_tag) {
    return value_int(checked_entry(thread, arguments, ANY_TAG) ? POOL->tags[INDEX] : 0);
}

static Value number_at(JavaThread *thread, const Value *arguments, uint32_t tags) {
    const Constant *entry = checked_entry(thread, arguments, tags);
    return entry ? entry->number : VALUE_VOID;
}

BUILTIN(get_int) {
    return number_at(thread, arguments, TAG(Integer));
}

BUILTIN(get_long) {
    return number_at(thread, arguments, TAG(Long));
}

BUILTIN(get_float) {
    return number_at(thread, arguments, TAG(Float));
}

BUILTIN(get_double) {
    return number_at(thread, arguments, TAG(Double));
}

BUILTIN(get_utf8) {
    const Constant *entry = checked_entry(thread, arguments, TAG(Utf8));
    return value_ref(entry ? string_from_symbol(thread, entry->utf8) : 0);
}

BUILTIN(get_string) {
    const Constant *entry = checked_entry(thread, arguments, TAG(String));
    return value_ref(entry ? natives_interned_symbol(thread, pool_text(POOL, INDEX)) : 0);
}

static Class *class_at(JavaThread *thread, Class *holder, unsigned index, bool may_load) {
    if (!may_load && !class_find_loaded(holder->loader->host, pool_text(&holder->pool, index)))
        return NULL;
    return resolve_class(thread, holder, index);
}

BUILTIN(get_class) {
    return value_mirror(checked_entry(thread, arguments, TAG(Class)) ? class_at(thread, HOLDER, INDEX, true)
                                                                     : NULL);
}

BUILTIN(get_class_if_loaded) {
    return value_mirror(checked_entry(thread, arguments, TAG(Class)) ? class_at(thread, HOLDER, INDEX, false)
                                                                     : NULL);
}

static Value member_at(JavaThread *thread, const Value *arguments, uint32_t tags, bool may_load) {
    const Constant *entry = checked_entry(thread, arguments, tags);
    const Class *class = entry ? class_at(thread, HOLDER, entry->member.class_index, may_load) : NULL;
    if (!class)
        return value_ref(0);
    const Symbol *name = pool_member_name(POOL, INDEX), *descriptor = pool_member_descriptor(POOL, INDEX);
    bool is_field = tags == TAG(Fieldref);
    Field *field = is_field ? class_lookup_field(class, name, descriptor) : NULL;
    Method *method = is_field ? NULL : class_lookup_method(class, name, descriptor);
    if (field || method)
        return value_ref(field ? reflection_new_field(thread, field)
                               : reflection_new_executable(thread, method));
    THROW(thread, RuntimeException, "Unable to look up %s in target class", is_field ? "field" : "method");
    return VALUE_VOID;
}

BUILTIN(get_method) {
    return member_at(thread, arguments, METHOD_TAGS, true);
}

BUILTIN(get_method_if_loaded) {
    return member_at(thread, arguments, METHOD_TAGS, false);
}

BUILTIN(get_field) {
    return member_at(thread, arguments, TAG(Fieldref), true);
}

BUILTIN(get_field_if_loaded) {
    return member_at(thread, arguments, TAG(Fieldref), false);
}

BUILTIN(get_class_index) {
    const Constant *entry = checked_entry(thread, arguments, MEMBER_TAGS);
    return value_int(entry ? entry->member.class_index : 0);
}

BUILTIN(get_name_and_type_index) {
    const Constant *entry = checked_entry(thread, arguments, MEMBER_TAGS | TAG(InvokeDynamic));
    return value_int(entry ? entry->member.name_and_type_index : 0);
}

BUILTIN(get_member_texts) {
    const Constant *entry = checked_entry(thread, arguments, MEMBER_TAGS);
    if (!entry)
        return VALUE_VOID;
    const char *texts[] = {pool_text(POOL, entry->member.class_index)->text,
                           pool_member_name(POOL, INDEX)->text, pool_member_descriptor(POOL, INDEX)->text};
    return value_ref(string_array_from_utf8(thread, texts, COUNT_OF(texts)));
}

BUILTIN(get_name_and_type_texts) {
    const Constant *entry = checked_entry(thread, arguments, TAG(NameAndType));
    if (!entry)
        return VALUE_VOID;
    const char *texts[] = {pool_utf8(POOL, entry->name_and_type.name_index)->text,
                           pool_utf8(POOL, entry->name_and_type.descriptor_index)->text};
    return value_ref(string_array_from_utf8(thread, texts, COUNT_OF(texts)));
}

#define AT "(" J_OBJECT "I)"
static const Builtin pool_builtins[] = {
    {"getSize0", "(" J_OBJECT ")I", get_size},
    {"getTagAt0", AT "B", get_tag},
    {"getIntAt0", AT "I", get_int},
    {"getLongAt0", AT "J", get_long},
    {"getFloatAt0", AT "F", get_float},
    {"getDoubleAt0", AT "D", get_double},
    {"getUTF8At0", AT J_STRING, get_utf8},
    {"getStringAt0", AT J_STRING, get_string},
    {"getClassAt0", AT J_CLASS, get_class},
    {"getClassAtIfLoaded0", AT J_CLASS, get_class_if_loaded},
    {"getMethodAt0", AT "Ljava/lang/reflect/Member;", get_method},
    {"getMethodAtIfLoaded0", AT "Ljava/lang/reflect/Member;", get_method_if_loaded},
    {"getFieldAt0", AT "Ljava/lang/reflect/Field;", get_field},
    {"getFieldAtIfLoaded0", AT "Ljava/lang/reflect/Field;", get_field_if_loaded},
    {"getClassRefIndexAt0", AT "I", get_class_index},
    {"getNameAndTypeRefIndexAt0", AT "I", get_name_and_type_index},
    {"getMemberRefInfoAt0", AT "[" J_STRING, get_member_texts},
    {"getNameAndTypeRefInfoAt0", AT "[" J_STRING, get_name_and_type_texts},
    {0},
};
static const Builtin class_builtins[] = {
    {"getConstantPool", "()Ljdk/internal/reflect/ConstantPool;", get_constant_pool}, {0}};

void constant_pool_natives_start(void) {
    builtins_register("jdk/internal/reflect/ConstantPool", pool_builtins);
    builtins_register("java/lang/Class", class_builtins);
}
