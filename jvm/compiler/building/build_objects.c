// Nodes for fields, arrays, allocation, type tests and locks.
#include "jvm/compiler/building/builder.h"
#include "jvm/compiler/runtime.h"
#include "jvm/heap/object.h"
#include "jvm/interpreter/profile.h"
#include "jvm/linker/arrays.h"

typedef enum { NOT_AN_ACCESS, FIELD, ELEMENT, RAW } Addressing;

typedef struct {
    Addressing addressing;
    BasicType type;
    NodeKind update; // of an atomic one
} Access;

#define ACCESSES(name, type) [OP_get_##name] = {FIELD, type}, [OP_load_##name] = {ELEMENT, type}
#define STORES(name, type) \
    ACCESSES(name, type), [OP_put_##name] = {FIELD, type}, [OP_store_##name] = {ELEMENT, type}
#define RAW_ACCESS(name, type) \
    STORES(name, type), [OP_raw_get_##name] = {RAW, type}, [OP_raw_put_##name] = {RAW, type}
#define ATOMIC_ACCESS(name, type)                                                                \
    RAW_ACCESS(name, type), [OP_raw_compare_and_set_##name] = {RAW, type, NODE_COMPARE_AND_SET}, \
                            [OP_raw_exchange_##name] = {RAW, type, NODE_EXCHANGE}

static const Access accesses[OPERATION_COUNT] = {
    ACCESSES(char, TYPE_CHAR),
    RAW_ACCESS(byte, TYPE_BYTE),
    RAW_ACCESS(short, TYPE_SHORT),
    ATOMIC_ACCESS(int, TYPE_INT),
    ATOMIC_ACCESS(long, TYPE_LONG),
    ATOMIC_ACCESS(ref, TYPE_REFERENCE),
    [OP_raw_add_int] = {RAW, TYPE_INT, NODE_FETCH_AND_ADD},
    [OP_raw_add_long] = {RAW, TYPE_LONG, NODE_FETCH_AND_ADD},
    [OP_raw_get_boolean] = {RAW, TYPE_BYTE},
    [OP_raw_get_char] = {RAW, TYPE_CHAR},
    [OP_load_utf16] = {RAW, TYPE_CHAR},
    [OP_store_utf16] = {RAW, TYPE_SHORT},
};

static Node *build_length(Builder *builder, Node *array) {
    build_non_zero(builder, array);
    return BUILD(builder, ARRAY_LENGTH, TYPE_INT, 0, array);
}

// Takes the object to be like those that the instruction has met: never null, and of one class if that pays.
static void expect_as_before(Builder *builder, Node *object, bool wants_class) {
    const SourceInstruction *source = builder->source;
    if (!source->has_class_profile || source->instruction.e)
        return;
    build_expectation(builder, IS_NOT_EQUAL, object, build_null(builder));
    const Class *class = wants_class ? profile_only_class(&source->instruction) : NULL;
    if (class)
        build_expectation(builder, IS_EQUAL, build_class_of(builder, object),
                          graph_pointer(builder->graph, class));
}

// A test for an interface is a search.
static Node *tested_object(Builder *builder) {
    expect_as_before(builder, OPERAND(builder, b),
                     builder->source->instruction.class->display_index == CLASS_NOT_IN_DISPLAY);
    return OPERAND(builder, b);
}

static void build_cast(Builder *builder, Node *object, Node *class) {
    build_non_zero(builder, build_type_test(builder, object, class, class));
}

// bastore cuts the value down for a boolean array, which javac never needs, so the interpreter does that.
static void check_byte_store(Builder *builder, Node *array, Node *value) {
    if (node_is_constant(value) && (uint32_t)value->number <= 1)
        return;
    Node *is_boolean = BUILD(builder, TEST, TYPE_INT, 0, build_class_of(builder, array),
                             graph_pointer(builder->graph, array_classes[TYPE_BOOLEAN]));
    // Asking only about the array gives a check that can leave a loop.
    Node *fault = is_boolean;
    if (value->kind != NODE_UNARY || value->number != OP_int_to_byte)
        fault = BUILD(builder, BINARY, TYPE_INT, OP_and_int, value,
                      BUILD(builder, BINARY, TYPE_INT, OP_mul_int, is_boolean, build_number(builder, ~1)));
    build_guard(builder, IS_EQUAL, fault, build_number(builder, 0));
}

// If the array's class is known, the value's often need not be loaded.
static void check_reference_store(Builder *builder, Node *array, Node *value) {
    expect_as_before(builder, array, true);
    build_cast(
        builder, value,
        build_metadata(builder, TYPE_LONG, build_class_of(builder, array), offsetof(Class, component)));
}

static void check_stored_value(Builder *builder, Node *array, Node *value) {
    if (builder->source->operation == OP_store_ref)
        check_reference_store(builder, array, value);
    else if (builder->source->operation == OP_store_byte)
        check_byte_store(builder, array, value);
}

// An index or an offset.
static Node *build_position(Builder *builder) {
    Node *position = OPERAND(builder, c);
    if (builder->source->operation != OP_load_utf16 && builder->source->operation != OP_store_utf16)
        return position;
    Node *index = BUILD(builder, UNARY, TYPE_LONG, OP_int_to_long, position);
    return BUILD(builder, BINARY, TYPE_LONG, OP_add_long,
                 BUILD(builder, BINARY, TYPE_LONG, OP_add_long, index, index),
                 graph_constant(builder->graph, TYPE_LONG, value_long((int64_t)array_base_offset(1))));
}

bool build_memory_access(Builder *builder) {
    const SourceInstruction *source = builder->source;
    Access access = accesses[source->operation];
    if (access.addressing == NOT_AN_ACCESS)
        return false;
    unsigned traits = operation_traits(source->operation);
    bool is_store = traits & READS_A;
    Node *inputs[4] = {OPERAND(builder, b)};
    unsigned count = 1;
    if (access.addressing == FIELD)
        build_non_zero(builder, inputs[0]);
    else
        inputs[count++] = build_position(builder);
    if (access.addressing == ELEMENT)
        build_guard(builder, (Test){BELOW, false}, inputs[1], build_length(builder, inputs[0]));
    if (is_store)
        check_stored_value(builder, inputs[0], inputs[count++] = OPERAND(builder, a));
    NodeKind kind = (is_store ? NODE_STORE_FIELD : NODE_LOAD_FIELD) + (access.addressing - FIELD);
    if (traits & READS_DE) {
        kind = access.update;
        if (kind == NODE_COMPARE_AND_SET)
            inputs[count++] = OPERAND(builder, d);
        inputs[count++] = OPERAND(builder, e);
    }
    Node *node = build_node(builder, kind, is_store ? TYPE_VOID : source->type,
                            access.addressing == FIELD ? source->instruction.number : 0, count, inputs);
    node->memory_type = type_is_floating(source->type) ? source->type : access.type;
    node->is_volatile = access.addressing == RAW ? source->instruction.number : source->is_volatile;
    if (source->needs_fence)
        build_node(builder, NODE_FENCE, TYPE_VOID, 0, 0, NULL);
    return build_result(builder,
                        source->operation == OP_raw_get_boolean ? build_is_non_zero(builder, node) : node);
}

static void build_allocation(Builder *builder, Node *node) {
    build_result(builder, build_throwing(builder, node))->is_non_null = true;
}

static void build_multi_array(Builder *builder, Node *class) {
    const Instruction *instruction = &builder->source->instruction;
    if (instruction->c + 2 > COMPILED_ARGUMENT_LIMIT)
        graph_refuse(builder->graph, "an array has too many dimensions");
    Node *inputs[COMPILED_ARGUMENT_LIMIT] = {class, build_number(builder, instruction->c)};
    for (unsigned i = 0; i < instruction->c; i++)
        inputs[2 + i] = builder->slots[instruction->b + i];
    build_allocation(builder, build_node(builder, NODE_RUNTIME_CALL, TYPE_REFERENCE,
                                         (intptr_t)runtime_new_multi_array, instruction->c + 2U, inputs));
}

static void build_box(Builder *builder, Node *value) {
    const Instruction *instruction = &builder->source->instruction;
    Node *class = graph_pointer(builder->graph, (Class *)(uintptr_t)(uint32_t)instruction->number);
    Node *box = BUILD(builder, BOX, TYPE_REFERENCE, 0, class, value);
    box->root_load = instruction;
    build_allocation(builder, box);
}

static Node *build_mirror(Builder *builder, Node *object) {
    Node *root = build_metadata(builder, TYPE_LONG, build_class_of(builder, object), offsetof(Class, mirror));
    Node *mirror = build_metadata(builder, TYPE_REFERENCE, root, 0);
    mirror->is_non_null = true;
    return mirror;
}

static void build_instance_of(Builder *builder, Node *object, Class *class) {
    Node *result;
    if (class == array_classes[TYPE_REFERENCE]->component) {
        result = build_is_non_zero(builder, object);
    } else {
        result = build_type_test(builder, object,
                                 graph_pointer(builder->graph, array_classes[TYPE_REFERENCE]->component),
                                 graph_pointer(builder->graph, class));
    }
    build_result(builder, result);
}

static void build_monitor(Builder *builder, NodeKind kind, Node *object) {
    build_non_zero(builder, object);
    build_throwing(builder, build_node(builder, kind, TYPE_VOID, 0, 1, &object));
}

// Only null has come this way, or the class would have been resolved.
static void build_unresolved_type_test(Builder *builder, Node *object) {
    build_expectation(builder, IS_EQUAL, object, build_null(builder));
    if (builder->source->operation == OP_instance_of)
        build_result(builder, build_number(builder, false));
}

bool build_object_operation(Builder *builder) {
    const SourceInstruction *source = builder->source;
    Node *object = OPERAND(builder, b);
    if (source->is_unresolved) {
        build_unresolved_type_test(builder, object);
        return true;
    }
#define CLASS() graph_pointer(builder->graph, source->instruction.class)
    switch (source->operation) {
    case OP_null_check: build_non_zero(builder, object); break;
    case OP_array_length: build_result(builder, build_length(builder, object)); break;
    case OP_check_cast: build_cast(builder, tested_object(builder), CLASS()); break;
    case OP_instance_of: build_instance_of(builder, tested_object(builder), source->instruction.class); break;
    case OP_class_of: build_result(builder, build_mirror(builder, object)); break;
    case OP_new_instance:
        build_allocation(builder, BUILD(builder, NEW_INSTANCE, TYPE_REFERENCE, 0, CLASS()));
        break;
    case OP_new_array:
        build_allocation(builder, BUILD(builder, NEW_ARRAY, TYPE_REFERENCE, 0, CLASS(), object));
        break;
    case OP_box: build_box(builder, object); break;
    case OP_new_multi_array: build_multi_array(builder, CLASS()); break;
    case OP_register_finalizer:
        build_guard(builder, IS_EQUAL,
                    build_metadata(builder, TYPE_BYTE, build_class_of(builder, object),
                                   offsetof(Class, has_finalizer)),
                    build_number(builder, false));
        break;
    case OP_unbox:
        build_result(builder, BUILD(builder, RUNTIME_CALL, source->type, (intptr_t)runtime_unbox, object));
        break;
    case OP_monitor_enter: build_monitor(builder, NODE_MONITOR_ENTER, object); break;
    case OP_monitor_exit: build_monitor(builder, NODE_MONITOR_EXIT, object); break;
    case OP_fence: build_node(builder, NODE_FENCE, TYPE_VOID, 0, 0, NULL); break;
    case OP_compiler_fence: build_node(builder, NODE_COMPILER_FENCE, TYPE_VOID, 0, 0, NULL); break;
    case OP_keep_alive: BUILD(builder, KEEP_ALIVE, TYPE_VOID, 0, object); break;
    case OP_current_thread:
        build_result(builder, build_node(builder, NODE_CURRENT_THREAD, TYPE_REFERENCE, 0, 0, NULL))
            ->is_non_null = true;
        break;
    case OP_reserve_frame:
    case OP_count_loop:
    case OP_count_to_compile: break;
    default: return false;
    }
    return true;
}
