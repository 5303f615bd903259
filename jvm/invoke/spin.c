#include "jvm/invoke/spin.h"

#include "jvm/classfile/descriptor.h"
#include "jvm/linker/access.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/initialize.h"
#include "jvm/linker/load.h"
#include "jvm/linker/mirror.h"
#include "jvm/runtime/exceptions.h"

#include <stdarg.h>
#include <stdio.h>

#define J_LOOKUP "Ljava/lang/invoke/MethodHandles$Lookup;"
#define J_TYPE "Ljava/lang/invoke/MethodType;"
#define BOOTSTRAP(arguments) "(" J_LOOKUP J_STRING J_TYPE arguments ")Ljava/lang/invoke/CallSite;"

// Only the JDK can define a class in a package java.*, so the names are enough.
static const struct {
    const char *holder, *name, *descriptor;
    void (*spinner)(Spin *spin);
} bootstraps[] = {
    {"java/lang/invoke/LambdaMetafactory", "metafactory", BOOTSTRAP(J_TYPE J_METHOD_HANDLE J_TYPE),
     spin_lambda},
    {"java/lang/invoke/LambdaMetafactory", "altMetafactory", BOOTSTRAP("[" J_OBJECT),
     spin_alternative_lambda},
    {"java/lang/invoke/StringConcatFactory", "makeConcatWithConstants", BOOTSTRAP(J_STRING "[" J_OBJECT),
     spin_concatenation},
    {"java/lang/runtime/ObjectMethods", "bootstrap",
     "(" J_LOOKUP J_STRING "Ljava/lang/invoke/TypeDescriptor;" J_CLASS J_STRING "[" J_METHOD_HANDLE
     ")" J_OBJECT,
     spin_record_method},
};

static bool find_spinner(Spin *spin) {
    const ConstantPool *pool = &spin->caller->pool;
    Constant handle = pool->entries[spin->bootstrap->method_handle_index];
    unsigned member = handle.method_handle.member_index;
    if (handle.method_handle.kind != JVM_REF_invokeStatic || pool->tags[member] != JVM_CONSTANT_Methodref)
        return false;
    for (size_t i = 0; i < COUNT_OF(bootstraps); i++)
        if (symbol_equals(pool_member_name(pool, member), bootstraps[i].name) &&
            symbol_equals(pool_text(pool, pool->entries[member].member.class_index), bootstraps[i].holder) &&
            symbol_equals(pool_member_descriptor(pool, member), bootstraps[i].descriptor))
            spin->spinner = bootstraps[i].spinner;
    return spin->spinner;
}

static void run_spinner(void *spin) {
    ((Spin *)spin)->spinner(spin);
}

Method *spin_call_site(JavaThread *thread, Class *caller, unsigned index, Ref *appendix) {
    const ConstantPool *pool = &caller->pool;
    Spin spin = {.thread = thread,
                 .caller = caller,
                 .name = pool_member_name(pool, index),
                 .descriptor = pool_member_descriptor(pool, index),
                 .bootstrap = &pool->bootstraps[pool->entries[index].dynamic.bootstrap_index],
                 .appendix = appendix};
    if (!find_spinner(&spin) || security_manager_is_installed())
        return NULL;
    if (scratch_run(&spin.scratch, run_spinner, &spin) == SCRATCH_SUCCEEDED)
        return spin.adapter;
    if (exception_is(thread, "java/lang/LinkageError"))
        exception_take(thread);
    return NULL;
}

char *spin_format(Spin *spin, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = SCRATCH(spin, char, size);
    va_start(arguments, format);
    (void)vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

bool spin_has_argument(const Spin *spin) {
    return spin->arguments_taken < spin->bootstrap->argument_count;
}

static unsigned take(Spin *spin, uint8_t tag) {
    spin_require(spin, spin_has_argument(spin));
    unsigned index = spin->bootstrap->arguments[spin->arguments_taken++];
    spin_require(spin, spin->caller->pool.tags[index] == tag);
    return index;
}

int32_t spin_take_integer(Spin *spin) {
    return spin->caller->pool.entries[take(spin, JVM_CONSTANT_Integer)].number.i;
}

const char *spin_take_string(Spin *spin) {
    return pool_text(&spin->caller->pool, take(spin, JVM_CONSTANT_String))->text;
}

Class *spin_take_class(Spin *spin) {
    Class *class = resolve_class(spin->thread, spin->caller, take(spin, JVM_CONSTANT_Class));
    spin_require(spin, class);
    return class;
}

MethodShape spin_take_method_type(Spin *spin) {
    return spin_load_shape(spin, pool_text(&spin->caller->pool, take(spin, JVM_CONSTANT_MethodType)));
}

int spin_take_method_handle(Spin *spin, MemberReference *member) {
    const ConstantPool *pool = &spin->caller->pool;
    Constant handle = pool->entries[take(spin, JVM_CONSTANT_MethodHandle)];
    unsigned index = handle.method_handle.member_index;
    spin_require(spin, member_reference_read(spin->thread, spin->caller, index, member));
    spin_require(spin,
                 class_is_interface(member->class) == (pool->tags[index] == JVM_CONSTANT_InterfaceMethodref));
    return handle.method_handle.kind;
}

Class *spin_load_type(Spin *spin, const char *descriptor) {
    Class *class = class_load_descriptor(spin->thread, spin->caller->loader, descriptor);
    spin_require(spin, class && class_can_access(spin->caller, class));
    return class;
}

MethodShape spin_load_shape(Spin *spin, const Symbol *descriptor) {
    MethodShape shape = {descriptor, .slot_count = descriptor_argument_slots(descriptor->text)};
    spin_require(spin, shape.slot_count <= SPIN_SLOT_LIMIT);
    shape.parameters = SCRATCH(spin, Class *, shape.slot_count);
    FOR_EACH_PARAMETER (parameter, descriptor->text) {
        shape.parameters[shape.count++] = spin_load_type(spin, parameter);
    }
    shape.result = spin_load_type(spin, descriptor_result(descriptor->text));
    return shape;
}

const char *spin_descriptor_of(Spin *spin, const Class *class) {
    char *text = SCRATCH(spin, char, class_descriptor_length(class) + 1);
    class_write_descriptor(class, text);
    return text;
}

const char *spin_box_name(BasicType type) {
    static const char *const names[] = {
#define X(constant, descriptor, name, c_type, box) [TYPE_##constant] = "java/lang/" #box,
        PRIMITIVE_TYPES(X)
#undef X
    };
    return names[type];
}

// No other class can name a hidden one.
ClassWriter spin_start_nestmate(Spin *spin, const char *kind) {
    static unsigned count;
    spin_require(spin, !spin->caller->is_hidden);
    return writer_start(&spin->scratch, spin_format(spin, "%s$$%s$%u", spin->caller->name->text, kind,
                                                    __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED)));
}

void spin_finish(Spin *spin, ClassWriter *writer, const char *descriptor, unsigned max_stack,
                 unsigned max_locals, bool is_nestmate) {
    JavaThread *thread = spin->thread;
    Class *caller = spin->caller;
    spin_require(spin, !spin_has_argument(spin));
    writer_add_method(writer, JVM_ACC_PRIVATE | JVM_ACC_STATIC, "call site", descriptor, max_stack,
                      max_locals);
    ClassDefinition definition = {.origin = ORIGIN_JVM,
                                  .name = writer->name,
                                  .bytes = writer_finish(writer),
                                  .source = caller->name->text,
                                  .is_hidden = true,
                                  .is_strong = is_nestmate || caller->loader->is_permanent};
    if (is_nestmate) {
        definition.protection_domain =
            handle_new(thread, GET_REF(class_mirror(caller), Class, protection_domain));
        definition.nest_host = class_nest_host(thread, caller);
        spin_require(spin, definition.nest_host);
    }
    Class *class = class_define(thread, is_nestmate ? caller->loader : &boot_loader, &definition);
    spin_require(spin, class && class_initialize(thread, class));
    spin->adapter = &class->methods[class->method_count - 1];
    spin->adapter->flags |= METHOD_INJECTED | METHOD_FORCE_INLINE;
}
