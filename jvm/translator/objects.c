// Constants, fields, arrays, allocation and type tests.
#include "jvm/classfile/descriptor.h"
#include "jvm/interpreter/site.h"
#include "jvm/jni/values.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/loader.h"
#include "jvm/linker/members.h"
#include "jvm/linker/subtype.h"
#include "jvm/runtime/boxes.h"
#include "jvm/translator/translator.h"

#include <string.h>

static const struct {
    Operation get, put, load, store;
} accesses[] = {
    [TYPE_BOOLEAN] = {OP_get_byte, OP_put_byte, OP_load_byte, OP_store_byte},
    [TYPE_BYTE] = {OP_get_byte, OP_put_byte, OP_load_byte, OP_store_byte},
    [TYPE_CHAR] = {OP_get_char, OP_put_short, OP_load_char, OP_store_short},
    [TYPE_SHORT] = {OP_get_short, OP_put_short, OP_load_short, OP_store_short},
    [TYPE_INT] = {OP_get_int, OP_put_int, OP_load_int, OP_store_int},
    [TYPE_FLOAT] = {OP_get_int, OP_put_int, OP_load_int, OP_store_int},
    [TYPE_LONG] = {OP_get_long, OP_put_long, OP_load_long, OP_store_long},
    [TYPE_DOUBLE] = {OP_get_long, OP_put_long, OP_load_long, OP_store_long},
    [TYPE_REFERENCE] = {OP_get_ref, OP_put_ref, OP_load_ref, OP_store_ref},
};

Site *current_site(const Translator *translator) {
    Activation *current = translator->current;
    while (current->site->bci < current->bci)
        current->site++;
    return current->site;
}

// NULL unless hot code may build on it.
static Site *ready_site(const Translator *translator) {
    Site *site = is_hot(translator) ? current_site(translator) : NULL;
    return site && site_is_ready(site) ? site : NULL;
}

void bind_to_site(Translator *translator) {
    Node *node = last_node(translator);
    Site *site = ready_site(translator);
    if (site)
        node->info.operation = site_specialize(site, &node->instruction, node->info.operation);
    node->info.is_volatile = site && site->opcode <= JVM_OPC_putfield && field_changes_unseen(site->field);
    node->info.is_unresolved = !site;
}

static void push_rooted(Translator *translator, const Ref *root) {
    operand_push(translator, operand_constant(TYPE_REFERENCE, value_ref(*root)))->root = root;
}

void translate_constant(Translator *translator, const Bytecode *bytecode) {
    static const BasicType number_types[] = {TYPE_INT, TYPE_FLOAT, TYPE_LONG, TYPE_DOUBLE};
    const Method *method = translator->current->method;
    const ConstantPool *pool = &method->holder->pool;
    uint8_t tag = pool->tags[bytecode->index];
    if (!flow_is_site(method, bytecode)) {
        BasicType type = number_types[tag - JVM_CONSTANT_Integer];
        operand_push(translator,
                     operand_constant(type, value_narrow(type, pool->entries[bytecode->index].number)));
        return;
    }
    const Site *site = ready_site(translator);
    if (site) {
        push_rooted(translator, site->constant);
    } else {
        emit_result(translator, OP_load_root, (Instruction){0}, 0, TYPE_REFERENCE);
        last_node(translator)->info.is_unresolved = true;
    }
    BasicType type = tag == JVM_CONSTANT_Dynamic
                         ? descriptor_type(pool_member_descriptor(pool, bytecode->index)->text[0])
                         : TYPE_REFERENCE;
    if (type != TYPE_REFERENCE)
        translate_unary(translator, OP_unbox, TYPE_REFERENCE, type);
}

// Whether a final field keeps the value that it has now. Reflection can change most, and the JDK itself
// changes System's streams and a call site's target.
static bool is_truly_final(const Field *field) {
    const Class *holder = field->holder;
    if (!(field->access & JVM_ACC_FINAL) || holder == LOADED_CLASS(System) ||
        holder == LOADED_CLASS(CallSite))
        return false;
    static const char invoke_package[] = "java/lang/invoke/";
    return field_is_trusted_final(field) ||
           (class_is_boot(holder) &&
            strncmp(holder->name->text, invoke_package, sizeof invoke_package - 1) == 0);
}

static bool assigns(const Method *method, const Field *field) {
    Bytecode bytecode;
    FOR_EACH_BYTECODE (bytecode, bci, method, 0, method->code.length)
        if (bytecode.opcode == JVM_OPC_putstatic &&
            pool_member_name(&field->holder->pool, bytecode.index) == field->name)
            return true;
    return false;
}

// Before version 53, any method of a class may assign its final static fields.
static bool is_assigned_late(Field *field) {
    const Class *holder = field->holder;
    if (holder->major_version >= 53 || field->is_assigned_once)
        return false;
    for (const Method *method = holder->methods; method < holder->methods + holder->method_count; method++)
        if (!method_is_class_initializer(method) && assigns(method, field))
            return true;
    field->is_assigned_once = true;
    return false;
}

// Replaces the constant object on top with the value of its field, if that cannot change.
static bool fold_field(Translator *translator, Field *field) {
    const Operand *object = operand_at(translator, 1);
    if (!object->is_constant || !object->is_non_null)
        return false;
    Value value = value_load(field_address(object->value.ref, field->offset), field->type);
    bool is_settled = is_truly_final(field) && !is_assigned_late(field);
    // A field that is still zero may belong to an object whose constructor has not finished.
    if (!(field->is_stable || is_settled) || (!value.bits && !(is_settled && field->access & JVM_ACC_STATIC)))
        return false;
    operand_drop(translator, 1);
    operand_push(translator, operand_constant(field->type, value))->is_stable = field->is_stable;
    return true;
}

static void push_holder_mirror(Translator *translator, const Site *site) {
    if (site)
        return push_rooted(translator, site->field->holder->mirror);
    emit_result(translator, OP_load_root, (Instruction){0}, 0, TYPE_REFERENCE);
    last_node(translator)->info.is_unresolved = true;
}

// Null unless the field is the target of the constant on top.
static Ref constant_call_site(const Site *site, const Operand *object) {
    bool is_target = site && site->field->holder == LOADED_CLASS(CallSite) &&
                     site->field->offset == OFFSET_OF(CallSite, target);
    return is_target && object->is_constant ? object->value.ref : 0;
}

static void translate_get(Translator *translator, BasicType type, const Site *site) {
    if (site && fold_field(translator, site->field))
        return;
    Ref call_site = constant_call_site(site, operand_at(translator, 1));
    Instruction instruction = {.b = operand_use(translator, 1)};
    operand_note_non_null(translator, 1);
    emit_result(translator, accesses[type].get, instruction, 1, type)->call_site = call_site;
    bind_to_site(translator);
}

static void translate_put(Translator *translator, BasicType type, unsigned object_depth,
                          unsigned value_depth) {
    Instruction instruction = {.a = operand_use(translator, value_depth), .d = type};
    instruction.b = operand_use(translator, object_depth);
    emit(translator, accesses[type].put, instruction)->info.type = stack_type(type);
    bind_to_site(translator);
    if (last_node(translator)->info.operation == OP_put_any) {
        last_node(translator)->info.operation = accesses[type].put;
        emit(translator, OP_fence, (Instruction){0});
    }
    operand_note_non_null(translator, object_depth);
    operand_drop(translator, type_slot_count(type) + 1);
}

void translate_field(Translator *translator, const Bytecode *bytecode) {
    const ConstantPool *pool = &translator->current->method->holder->pool;
    BasicType type = descriptor_type(pool_member_descriptor(pool, bytecode->index)->text[0]);
    unsigned size = type_slot_count(type);
    const Site *site = ready_site(translator);
    bool is_static = bytecode->opcode <= JVM_OPC_putstatic;
    bool is_put = bytecode->opcode == JVM_OPC_putstatic || bytecode->opcode == JVM_OPC_putfield;
    if (is_put && type == TYPE_BOOLEAN)
        translate_narrowing(translator, type);
    if (is_static)
        push_holder_mirror(translator, site);
    if (is_put)
        translate_put(translator, type, is_static ? 1 : size + 1, is_static ? size + 1 : size);
    else
        translate_get(translator, type, site);
}

static bool fold_element(Translator *translator, BasicType type) {
    const Operand *array = operand_at(translator, 2);
    const Operand *index = operand_at(translator, 1);
    if (!array->is_constant || !array->is_stable || !index->is_constant ||
        (uint32_t)index->value.i >= (uint32_t)array_length(array->value.ref))
        return false;
    Value element = value_load(array_element_address(array->value.ref, (uint32_t)index->value.i), type);
    if (!element.bits)
        return false;
    bool is_stable = class_is_array(array->exact->component);
    operand_drop(translator, 2);
    operand_push(translator, operand_constant(type, element))->is_stable = is_stable;
    return true;
}

void translate_array_load(Translator *translator, BasicType type) {
    if (fold_element(translator, type))
        return;
    Instruction instruction = {.b = operand_use(translator, 2)};
    instruction.c = operand_use(translator, 1);
    emit_result(translator, accesses[type].load, instruction, 2, type);
}

void translate_array_store(Translator *translator, BasicType type) {
    unsigned size = type_slot_count(type);
    Instruction instruction = {
        .a = operand_use(translator, size),
        .number = type == TYPE_REFERENCE ? NO_CLASS_YET : (int32_t)(uintptr_t)array_classes[TYPE_BOOLEAN]};
    instruction.b = operand_use(translator, size + 2);
    instruction.c = operand_use(translator, size + 1);
    emit(translator, accesses[type].store, instruction)->info.type = stack_type(type);
    operand_drop(translator, size + 2);
}

void translate_array_length(Translator *translator) {
    Operand *array = operand_at(translator, 1);
    if (array->is_constant && array->is_non_null)
        *array = operand_constant(TYPE_INT, value_int(array_length(array->value.ref)));
    else
        translate_unary(translator, OP_array_length, TYPE_REFERENCE, TYPE_INT);
}

void translate_new(Translator *translator, const Bytecode *bytecode) {
    enum { FIRST_TYPE_CODE = JVM_T_BOOLEAN };
    Operation operation = bytecode->opcode == JVM_OPC_new ? OP_new_instance : OP_new_array;
    unsigned consumed = operation == OP_new_array;
    Instruction instruction = {.b = consumed ? operand_use(translator, 1) : 0};
    if (bytecode->opcode == JVM_OPC_multianewarray) {
        operation = OP_new_multi_array;
        consumed = (unsigned)bytecode->value;
        operands_bring_stack_home(translator, 0);
        instruction = (Instruction){.b = operand_use(translator, consumed), .c = (uint16_t)consumed};
    }
    Operand *object = emit_result(translator, operation, instruction, consumed, TYPE_REFERENCE);
    if (bytecode->opcode == JVM_OPC_newarray)
        last_node(translator)->instruction.class = array_classes[bytecode->value - FIRST_TYPE_CODE];
    else
        bind_to_site(translator);
    object->is_non_null = true;
    object->exact = last_node(translator)->instruction.class;
}

// `class` is NULL for that of the current site.
void translate_type_test(Translator *translator, Operation operation, Class *class) {
    if (!class && ready_site(translator))
        class = ready_site(translator)->class;
    Operand *object = operand_at(translator, 1);
    bool is_null = object->is_constant && !object->is_non_null;
    bool is_instance = class && object->exact && class_is_subtype(object->exact, class);
    if (operation == OP_check_cast && (is_null || is_instance || class == LOADED_CLASS(Object)))
        return;
    if (operation == OP_instance_of && (is_null || (class && object->exact && object->is_non_null))) {
        *object = operand_constant(TYPE_INT, value_int(is_instance));
        return;
    }
    Instruction instruction = {
        .b = operand_use(translator, 1), .d = class ? class->display_index : 0, .class = class};
    if (operation == OP_check_cast) {
        emit(translator, operation, instruction);
        // What follows a cast that fails must not take the object for the wrong class.
        object->exact = class && class->access & JVM_ACC_FINAL && !class_is_array(class) ? class : NULL;
    } else {
        emit_result(translator, operation, instruction, 1, TYPE_INT)->is_boolean = true;
    }
    last_node(translator)->info.is_unresolved = !class;
}

void translate_null_check(Translator *translator, unsigned depth) {
    if (operand_at(translator, depth)->is_non_null)
        return;
    emit(translator, OP_null_check, (Instruction){.b = operand_use(translator, depth)});
    operand_note_non_null(translator, depth);
}
