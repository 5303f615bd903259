// Lambdas and method references, as LambdaMetafactory specifies them. The class has a field for each captured
// value, and its method converts its arguments and calls the *implementation*.
#include "jvm/classfile/names.h"
#include "jvm/heap/allocate.h"
#include "jvm/invoke/spin.h"
#include "jvm/linker/access.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/members.h"
#include "jvm/linker/subtype.h"
#include "jvm/linker/well_known.h"
#include "jvm/options/options.h"
#include "jvm/runtime/boxes.h"

#include <string.h>

enum { FLAG_SERIALIZABLE = 1, FLAG_MARKERS = 2, FLAG_BRIDGES = 4 }; // LambdaMetafactory's

typedef struct {
    Spin *spin;
    ClassWriter writer;
    MethodShape factory; // from the captured values to the interface
    MethodShape erased;  // of the interface's method
    MethodShape checked; // the same, with the types that the lambda expects
    int kind;            // of the implementation's handle
    MemberReference member;
    const Method *implementation;
    MethodShape
        target; // of the implementation, with a receiver first and a constructor's class as its result
    VECTOR(const Class *) interfaces;
    VECTOR(const Symbol *) written; // the descriptors of the methods so far
} Lambda;

static bool has_receiver(const Lambda *lambda) {
    return lambda->kind != JVM_REF_invokeStatic && lambda->kind != JVM_REF_newInvokeSpecial;
}

// The others need the caller's own rights or identity, which only a method handle carries.
static bool is_callable_by_nestmate(const Lambda *lambda, const Class *caller) {
    const Method *method = lambda->implementation;
    if (lambda->kind == JVM_REF_invokeSpecial)
        return lambda->member.class == caller && method->holder == caller && method->access & JVM_ACC_PRIVATE;
    return !(method->flags & METHOD_CALLER_SENSITIVE) && !method_is_signature_polymorphic(method) &&
           !class_is_array(lambda->member.class) &&
           (!(method->access & JVM_ACC_PROTECTED) || class_is_in_same_package(caller, method->holder));
}

static void take_implementation(Lambda *lambda, Spin *spin) {
    lambda->kind = spin_take_method_handle(spin, &lambda->member);
    ResolvedCall call = {0};
    spin_require(spin,
                 lambda->kind >= JVM_REF_invokeVirtual &&
                     member_reference_resolve_handle(spin->thread, &lambda->member, lambda->kind, &call));
    lambda->implementation = call.method;
    spin_require(spin, is_callable_by_nestmate(lambda, spin->caller));
    MethodShape *target = &lambda->target;
    *target = spin_load_shape(spin, lambda->member.descriptor);
    if (lambda->kind == JVM_REF_newInvokeSpecial)
        target->result = lambda->member.class;
    if (has_receiver(lambda)) {
        Class **parameters = SCRATCH(spin, Class *, target->count + 1);
        parameters[0] = lambda->member.class;
        memcpy(parameters + 1, target->parameters, target->count++ * sizeof(Class *));
        target->parameters = parameters;
    }
}

static void check_captured(const Lambda *lambda) {
    for (unsigned i = 0; i < lambda->factory.count; i++) {
        const Class *given = lambda->factory.parameters[i], *wanted = lambda->target.parameters[i];
        spin_require(lambda->spin,
                     i == 0 && has_receiver(lambda) ? class_is_subtype(given, wanted) : given == wanted);
    }
}

static bool implements(const Lambda *lambda, const Class *super) {
    for (uint32_t i = 0; i < lambda->interfaces.count; i++)
        if (class_is_subtype(lambda->interfaces.items[i], super))
            return true;
    return false;
}

static void add_interface(Lambda *lambda, const Class *interface) {
    spin_require(lambda->spin, class_is_interface(interface) && !interface->permitted_subclasses.data);
    for (uint32_t i = 0; i < lambda->interfaces.count; i++)
        if (lambda->interfaces.items[i] == interface)
            return;
    *APPEND(lambda->spin, lambda->interfaces) = interface;
    writer_add_interface(&lambda->writer, interface->name->text);
}

// Conversions

static void write_widening(Lambda *lambda, BasicType from, BasicType to) {
    static const uint8_t opcodes[TYPE_COUNT][TYPE_COUNT] = {
        [TYPE_INT] = {[TYPE_LONG] = JVM_OPC_i2l, [TYPE_FLOAT] = JVM_OPC_i2f, [TYPE_DOUBLE] = JVM_OPC_i2d},
        [TYPE_LONG] = {[TYPE_FLOAT] = JVM_OPC_l2f, [TYPE_DOUBLE] = JVM_OPC_l2d},
        [TYPE_FLOAT] = {[TYPE_DOUBLE] = JVM_OPC_f2d},
    };
    spin_require(lambda->spin, value_widen(&(Value){0}, from, to));
    if (opcodes[stack_type(from)][to])
        write_opcode(&lambda->writer, opcodes[stack_type(from)][to]);
}

static Class *box_of(Spin *spin, BasicType type) {
    return spin_load_type(spin, spin_format(spin, "L%s;", spin_box_name(type)));
}

// TYPE_REFERENCE if it is no box.
static BasicType unboxed_type(const Class *class) {
    BasicType type = 0;
    while (type < TYPE_REFERENCE && !symbol_equals(class->name, spin_box_name(type)))
        type++;
    return type;
}

static void write_boxing(Lambda *lambda, const Class *primitive) {
    const char *box = spin_box_name(primitive->type);
    write_member(&lambda->writer, JVM_OPC_invokestatic, box, "valueOf",
                 spin_format(lambda->spin, "(%s)L%s;", spin_descriptor_of(lambda->spin, primitive), box));
}

static void write_unboxing(Lambda *lambda, const char *holder, BasicType type) {
    Spin *spin = lambda->spin;
    write_member(&lambda->writer, JVM_OPC_invokevirtual, holder,
                 spin_format(spin, "%sValue", names_primitive(type)),
                 spin_format(spin, "()%s", spin_descriptor_of(spin, primitive_classes[type])));
}

static void write_cast(Lambda *lambda, const Class *from, const Class *to) {
    if (!class_is_subtype(from, to))
        write_with_class(&lambda->writer, JVM_OPC_checkcast, to->name->text);
}

// One that cannot fail, but for null.
static void write_conversion(Lambda *lambda, const Class *from, const Class *to) {
    if (class_is_primitive(to) && class_is_primitive(from)) {
        write_widening(lambda, from->type, to->type);
    } else if (class_is_primitive(to)) {
        BasicType unboxed = unboxed_type(from);
        spin_require(lambda->spin, unboxed != TYPE_REFERENCE);
        write_unboxing(lambda, from->name->text, unboxed);
        write_widening(lambda, unboxed, to->type);
    } else if (class_is_primitive(from)) {
        spin_require(lambda->spin, class_is_subtype(box_of(lambda->spin, from->type), to));
        write_boxing(lambda, from);
    } else {
        spin_require(lambda->spin, class_is_subtype(from, to));
    }
}

// A generic implementation's result is erased, so it may need a cast.
static void write_result_conversion(Lambda *lambda, const Class *returned) {
    const Class *from = lambda->target.result, *to = lambda->checked.result;
    spin_require(lambda->spin, class_is_subtype(to, returned) && (from->type != TYPE_VOID || to == from));
    if (to->type == TYPE_VOID)
        return;
    if (!class_is_primitive(from) && !class_is_primitive(to)) {
        write_cast(lambda, from, returned);
    } else if (from == LOADED_CLASS(Object)) {
        bool is_number = to->type != TYPE_BOOLEAN && to->type != TYPE_CHAR;
        const char *holder = is_number ? "java/lang/Number" : spin_box_name(to->type);
        write_with_class(&lambda->writer, JVM_OPC_checkcast, holder);
        write_unboxing(lambda, holder, to->type);
    } else {
        write_conversion(lambda, from, to);
    }
}

// Members

static const char *field_name(const Lambda *lambda, unsigned index) {
    return spin_format(lambda->spin, "arg$%u", index + 1);
}

static void write_field_access(Lambda *lambda, uint8_t opcode, unsigned index) {
    write_member(&lambda->writer, opcode, lambda->writer.name, field_name(lambda, index),
                 spin_descriptor_of(lambda->spin, lambda->factory.parameters[index]));
}

static void write_captured(Lambda *lambda, unsigned index) {
    write_load(&lambda->writer, TYPE_REFERENCE, 0);
    write_field_access(lambda, JVM_OPC_getfield, index);
}

static const char *constructor_descriptor(const Lambda *lambda) {
    const Symbol *factory = lambda->factory.descriptor;
    int length = (int)(factory->length - class_descriptor_length(lambda->factory.result));
    return spin_format(lambda->spin, "%.*sV", length, factory->text);
}

static void add_fields_and_constructor(Lambda *lambda, ClassWriter *writer) {
    write_load(writer, TYPE_REFERENCE, 0);
    write_member(writer, JVM_OPC_invokespecial, "java/lang/Object", "<init>", "()V");
    unsigned slot = 1;
    for (unsigned i = 0; i < lambda->factory.count; i++) {
        const Class *type = lambda->factory.parameters[i];
        writer_add_field(writer, JVM_ACC_PRIVATE | JVM_ACC_FINAL, field_name(lambda, i),
                         spin_descriptor_of(lambda->spin, type));
        write_load(writer, TYPE_REFERENCE, 0);
        write_load(writer, type->type, slot);
        write_field_access(lambda, JVM_OPC_putfield, i);
        slot += type_slot_count(type->type);
    }
    write_return(writer, TYPE_VOID);
    writer_add_method(writer, JVM_ACC_PRIVATE, "<init>", constructor_descriptor(lambda), 3, slot);
}

static void write_implementation_call(Lambda *lambda) {
    const MemberReference *member = &lambda->member;
    bool is_interface = class_is_interface(member->class);
    uint8_t opcode = is_interface ? JVM_OPC_invokeinterface : JVM_OPC_invokevirtual;
    if (!has_receiver(lambda))
        opcode = lambda->kind == JVM_REF_invokeStatic ? JVM_OPC_invokestatic : JVM_OPC_invokespecial;
    (is_interface ? write_interface_call : write_member)(&lambda->writer, opcode, member->class->name->text,
                                                         member->name->text, member->descriptor->text);
}

static void write_arguments(Lambda *lambda, MethodShape shape) {
    for (unsigned i = 0; i < lambda->factory.count; i++)
        write_captured(lambda, i);
    for (unsigned i = 0, slot = 1; i < shape.count; slot += type_slot_count(shape.parameters[i++]->type)) {
        const Class *given = shape.parameters[i], *checked = lambda->checked.parameters[i];
        bool is_receiver = lambda->factory.count + i == 0 && has_receiver(lambda);
        spin_require(lambda->spin,
                     class_is_subtype(checked, given) && !(is_receiver && class_is_primitive(checked)));
        write_load(&lambda->writer, given->type, slot);
        write_cast(lambda, given, checked);
        write_conversion(lambda, checked, lambda->target.parameters[lambda->factory.count + i]);
    }
}

// The interface's method, or a bridge.
static void add_forwarder(Lambda *lambda, MethodShape shape) {
    Spin *spin = lambda->spin;
    ClassWriter *writer = &lambda->writer;
    spin_require(spin, shape.count == lambda->checked.count &&
                           !class_declared_method(LOADED_CLASS(Object), spin->name, shape.descriptor));
    for (uint32_t i = 0; i < lambda->written.count; i++)
        spin_require(spin, lambda->written.items[i] != shape.descriptor);
    *APPEND(spin, lambda->written) = shape.descriptor;
    if (lambda->kind == JVM_REF_newInvokeSpecial) {
        write_with_class(writer, JVM_OPC_new, lambda->member.class->name->text);
        write_opcode(writer, JVM_OPC_dup);
    }
    write_arguments(lambda, shape);
    write_implementation_call(lambda);
    write_result_conversion(lambda, shape.result);
    write_return(writer, shape.result->type);
    writer_add_method(writer, JVM_ACC_PUBLIC, spin->name->text, shape.descriptor->text,
                      lambda->target.slot_count + 3, shape.slot_count + 1);
}

static void write_captured_array(Lambda *lambda, ClassWriter *writer) {
    write_short(writer, (int16_t)lambda->factory.count);
    write_with_class(writer, JVM_OPC_anewarray, "java/lang/Object");
    for (unsigned i = 0; i < lambda->factory.count; i++) {
        write_opcode(writer, JVM_OPC_dup);
        write_short(writer, (int16_t)i);
        write_captured(lambda, i);
        if (class_is_primitive(lambda->factory.parameters[i]))
            write_boxing(lambda, lambda->factory.parameters[i]);
        write_opcode(writer, JVM_OPC_aastore);
    }
}

static void add_write_replace(Lambda *lambda, ClassWriter *writer) {
    enum { MAX_STACK = 16 };
    const char *serialized = "java/lang/invoke/SerializedLambda";
    const MemberReference *member = &lambda->member;
    // The JDK describes an inherited implementation in ways of its own.
    spin_require(lambda->spin, lambda->implementation->holder == member->class &&
                                   !symbol_equals(lambda->spin->name, "writeReplace"));
    write_with_class(writer, JVM_OPC_new, serialized);
    write_opcode(writer, JVM_OPC_dup);
    write_with_class(writer, JVM_OPC_ldc_w, lambda->spin->caller->name->text);
    write_string(writer, lambda->factory.result->name->text);
    write_string(writer, lambda->spin->name->text);
    write_string(writer, lambda->erased.descriptor->text);
    write_short(writer, (int16_t)lambda->kind);
    write_string(writer, member->class->name->text);
    write_string(writer, member->name->text);
    write_string(writer, member->descriptor->text);
    write_string(writer, lambda->checked.descriptor->text);
    write_captured_array(lambda, writer);
    write_member(writer, JVM_OPC_invokespecial, serialized, "<init>",
                 "(" J_CLASS J_STRING J_STRING J_STRING "I" J_STRING J_STRING J_STRING J_STRING "[" J_OBJECT
                 ")V");
    write_return(writer, TYPE_REFERENCE);
    writer_add_method(writer, JVM_ACC_PRIVATE | JVM_ACC_FINAL, "writeReplace", "()" J_OBJECT, MAX_STACK, 1);
}

// A lambda that captures nothing has one instance, which is the appendix.
static void finish_constant(Lambda *lambda, Spin *spin) {
    write_load(&lambda->writer, TYPE_REFERENCE, 0);
    write_return(&lambda->writer, TYPE_REFERENCE);
    spin_finish(spin, &lambda->writer, "(" J_OBJECT ")" J_OBJECT, 1, 1, true);
    *spin->appendix = allocate_instance(spin->thread, spin->adapter->holder);
    spin_require(spin, *spin->appendix);
}

static void finish_capturing(Lambda *lambda, ClassWriter *writer) {
    const MethodShape *factory = &lambda->factory;
    write_with_class(writer, JVM_OPC_new, writer->name);
    write_opcode(writer, JVM_OPC_dup);
    for (unsigned i = 0, slot = 0; i < factory->count;
         slot += type_slot_count(factory->parameters[i++]->type))
        write_load(writer, factory->parameters[i]->type, slot);
    write_member(writer, JVM_OPC_invokespecial, writer->name, "<init>", constructor_descriptor(lambda));
    write_return(writer, TYPE_REFERENCE);
    spin_finish(lambda->spin, writer, factory->descriptor->text, factory->slot_count + 2, factory->slot_count,
                true);
}

static void start(Lambda *lambda, Spin *spin) {
    spin_require(spin, !options_property(&options, "jdk.internal.lambda.dumpProxyClasses") &&
                           !options_property(&options, "jdk.internal.lambda.disableEagerInitialization") &&
                           !strpbrk(spin->name->text, ".;[/<> "));
    *lambda = (Lambda){.spin = spin, .writer = spin_start_nestmate(spin, "Lambda")};
    lambda->factory = spin_load_shape(spin, spin->descriptor);
    lambda->erased = spin_take_method_type(spin);
    take_implementation(lambda, spin);
    lambda->checked = spin_take_method_type(spin);
    spin_require(spin, lambda->target.count == lambda->factory.count + lambda->checked.count);
    check_captured(lambda);
    add_interface(lambda, lambda->factory.result);
    add_fields_and_constructor(lambda, &lambda->writer);
    add_forwarder(lambda, lambda->erased);
}

// One that is Serializable without having been asked to be needs methods that forbid it.
static void finish(Lambda *lambda, bool is_serializable) {
    spin_require(lambda->spin, is_serializable == implements(lambda, LOADED_CLASS(Serializable)));
    if (is_serializable)
        add_write_replace(lambda, &lambda->writer);
    if (lambda->factory.count == 0)
        finish_constant(lambda, lambda->spin);
    else
        finish_capturing(lambda, &lambda->writer);
}

void spin_lambda(Spin *spin) {
    Lambda lambda;
    start(&lambda, spin);
    finish(&lambda, false);
}

static int32_t take_count(Spin *spin, bool is_present) {
    int32_t count = is_present ? spin_take_integer(spin) : 0;
    spin_require(spin, count >= 0);
    return count;
}

void spin_alternative_lambda(Spin *spin) {
    Lambda lambda;
    start(&lambda, spin);
    int32_t flags = spin_take_integer(spin);
    for (int32_t count = take_count(spin, flags & FLAG_MARKERS); count > 0; count--)
        add_interface(&lambda, spin_take_class(spin));
    for (int32_t count = take_count(spin, flags & FLAG_BRIDGES); count > 0; count--)
        add_forwarder(&lambda, spin_take_method_type(spin));
    if (flags & FLAG_SERIALIZABLE && !implements(&lambda, LOADED_CLASS(Serializable)))
        add_interface(&lambda, LOADED_CLASS(Serializable));
    finish(&lambda, flags & FLAG_SERIALIZABLE);
}
