// The rules for the instructions that use fields and methods, with the checks on protected members
// (JVMS 4.10.1.8).
#include "jvm/linker/members.h"
#include "jvm/classfile/names.h"
#include "jvm/linker/access.h"
#include "jvm/verifier/checker.h"

// The member that the current instruction names.
typedef struct {
    uint8_t tag;
    Type holder; // KIND_TOP for invokedynamic
    const Symbol *name, *descriptor;
    const Signature *signature;
} Member;

static Member member_operand(Checker *checker, uint32_t tags) {
    const ConstantPool *pool = checker->pool;
    unsigned index = checker->now.instruction.index;
    instruction_check_constant(checker, index, tags);
    uint8_t tag = pool->tags[index];
    Type holder = tag == JVM_CONSTANT_InvokeDynamic
                      ? KIND_TOP
                      : checker_class_type(checker, pool->entries[index].member.class_index);
    return (Member){tag, holder, pool_member_name(pool, index), pool_member_descriptor(pool, index),
                    checker_member_signature(checker, index)};
}

static const Class *superclass_of_type(Checker *checker, Type type) {
    const Class *super = checker->class->super;
    while (super && type_named(super->name) != type)
        super = super->super;
    return super;
}

static bool is_protected_elsewhere(const Checker *checker, const Class *holder, unsigned access) {
    return access & JVM_ACC_PROTECTED && !class_is_in_same_package(checker->class, holder);
}

static bool is_inherited_protected(Checker *checker, const Member *member) {
    const Class *super = superclass_of_type(checker, member->holder);
    if (!super)
        return false;
    if (member->tag == JVM_CONSTANT_Fieldref) {
        const Field *field = class_lookup_field(super, member->name, member->descriptor);
        return field && is_protected_elsewhere(checker, field->holder, field->access);
    }
    const Method *method = class_lookup_method(super, member->name, member->descriptor);
    return method && is_protected_elsewhere(checker, method->holder, method->access);
}

static void check_protected(Checker *checker, const Member *member, Type receiver, const char *complaint) {
    if (receiver != checker->this_type && is_inherited_protected(checker, member) &&
        !checker_is_own_instance(checker, receiver))
        checker_refuse_type(checker, complaint, receiver, checker->this_type);
}

static void check_putfield(Checker *checker, const Member *field) {
    frame_pop(checker, field->signature->result);
    Type receiver = frame_pop_slot(checker);
    // A constructor may set its own class's fields before it calls super().
    if (receiver == KIND_UNINITIALIZED_THIS && field->holder == checker->this_type &&
        class_declared_field(checker->class, field->name, field->descriptor))
        return;
    if (!checker_is_assignable(checker, receiver, field->holder))
        checker_refuse_type(checker, "Bad type on operand stack in putfield", receiver, field->holder);
    check_protected(checker, field, receiver, "Bad access to protected data in putfield");
}

void member_check_field_access(Checker *checker) {
    const Bytecode *instruction = &checker->now.instruction;
    Member field = member_operand(checker, TAG(Fieldref));
    VERIFY(checker, type_is_class(field.holder) || instruction->opcode < JVM_OPC_getfield,
           "Expecting reference to class in class %s at constant pool index %u",
           names_class(checker->class).text, instruction->index);
    switch (instruction->opcode) {
    case JVM_OPC_putstatic: frame_pop(checker, field.signature->result); return;
    case JVM_OPC_putfield: check_putfield(checker, &field); return;
    case JVM_OPC_getfield:
        check_protected(checker, &field, frame_pop(checker, field.holder),
                        "Bad access to protected data in getfield");
        break;
    default: break;
    }
    frame_push(checker, field.signature->result);
}

// A handler may be entered before or after the object is initialized. Even after, `this` counts as
// uninitialized there, so that no handler can return an object whose super() threw.
static void initialize(Checker *checker, Type uninitialized, Type initialized) {
    MethodState *now = &checker->now;
    bool is_this = uninitialized == KIND_UNINITIALIZED_THIS;
    now->is_this_uninitialized |= is_this;
    handlers_check(checker);
    frame_initialize(checker, uninitialized, initialized);
    handlers_check(checker);
    now->is_this_uninitialized &= !is_this;
}

static void check_construction(Checker *checker, const Member *constructor) {
    Type receiver = frame_pop(checker, KIND_REFERENCE);
    VERIFY(checker, type_is_uninitialized(receiver), "Bad operand type when invoking <init>");
    if (receiver == KIND_UNINITIALIZED_THIS) {
        const Class *super = checker->class->super;
        VERIFY(checker,
               constructor->holder == checker->this_type ||
                   (super && constructor->holder == type_named(super->name)),
               "Bad <init> method call");
        initialize(checker, receiver, checker->this_type);
        return;
    }
    unsigned class_index = bytes_u2(checker->now.method->code.data + type_creation_bci(receiver) + 1);
    instruction_check_constant(checker, class_index, TAG(Class));
    Type created = checker_class_type(checker, class_index);
    VERIFY(checker, created == constructor->holder, "Call to wrong <init> method");
    check_protected(checker, constructor, created, "Bad access to protected <init> method");
    initialize(checker, receiver, created);
}

static bool is_self_or_direct_supertype(const Checker *checker, Type type) {
    const Class *class = checker->class;
    for (unsigned i = 0; i < class->interface_count; i++)
        if (type == type_named(class->interfaces[i]->name))
            return true;
    return type == checker->this_type || (class->super && type == type_named(class->super->name));
}

static void check_special_holder(Checker *checker, const Member *method) {
    if (is_self_or_direct_supertype(checker, method->holder))
        return;
    VERIFY(checker, checker_is_assignable(checker, checker->this_type, method->holder),
           "Bad invokespecial instruction: current class isn't assignable to reference class.");
    VERIFY(checker, method->tag != JVM_CONSTANT_InterfaceMethodref,
           "Bad invokespecial instruction: interface method reference is in an indirect superinterface.");
}

static void check_virtual_receiver(Checker *checker, const Member *method) {
    Type receiver = frame_pop(checker, method->holder);
    bool clones_array = type_dimensions(receiver) > 0 && method->holder == checker->object_type &&
                        symbol_equals(method->name, "clone");
    if (!clones_array)
        check_protected(checker, method, receiver, "Bad access to protected data in invokevirtual");
}

static uint32_t invocable_tags(const Checker *checker, uint8_t opcode) {
    enum { FIRST_VERSION_WITH_INTERFACE_CODE = 52 };
    switch (opcode) {
    case JVM_OPC_invokeinterface: return TAG(InterfaceMethodref);
    case JVM_OPC_invokedynamic: return TAG(InvokeDynamic);
    case JVM_OPC_invokevirtual: return TAG(Methodref);
    default:
        return TAG(Methodref) |
               (checker->class->major_version >= FIRST_VERSION_WITH_INTERFACE_CODE ? TAG(InterfaceMethodref)
                                                                                   : 0);
    }
}

static void check_extra_operands(Checker *checker, uint8_t opcode, const Signature *signature) {
    const uint8_t *at = checker->now.method->code.data + checker->now.bci;
    if (opcode == JVM_OPC_invokeinterface) {
        VERIFY(checker, at[3] == signature->parameter_slots + 1,
               "Inconsistent args count operand in invokeinterface");
        VERIFY(checker, at[4] == 0, "Fourth operand byte of invokeinterface must be zero");
    } else if (opcode == JVM_OPC_invokedynamic) {
        VERIFY(checker, bytes_u2(at + 3) == 0,
               "Third and fourth operand bytes of invokedynamic must be zero");
    }
}

void member_check_invocation(Checker *checker) {
    uint8_t opcode = checker->now.instruction.opcode;
    Member method = member_operand(checker, invocable_tags(checker, opcode));
    check_extra_operands(checker, opcode, method.signature);
    bool constructs = method.name->text[0] == '<';
    if (constructs)
        VERIFY(checker, opcode == JVM_OPC_invokespecial && symbol_equals(method.name, "<init>"),
               "Illegal call to internal method");
    else if (opcode == JVM_OPC_invokespecial)
        check_special_holder(checker, &method);

    for (unsigned i = method.signature->parameter_count; i > 0; i--)
        frame_pop(checker, method.signature->parameters[i - 1]);
    if (constructs)
        check_construction(checker, &method);
    else if (opcode == JVM_OPC_invokespecial)
        frame_pop(checker, checker->this_type);
    else if (opcode == JVM_OPC_invokevirtual)
        check_virtual_receiver(checker, &method);
    else if (opcode == JVM_OPC_invokeinterface)
        frame_pop(checker, method.holder);

    if (method.signature->result == KIND_TOP)
        return;
    VERIFY(checker, !constructs, "Return type must be void in <init> method");
    frame_push(checker, method.signature->result);
}
