// Nodes for calls. Finding the target is spelt out as loads and checks, so that it can fold or leave a loop.
#include "jvm/compiler/builder.h"
#include "jvm/linker/well_known.h"
#include "jvm/threads/java_thread.h"

typedef struct {
    Node *inputs[COMPILED_ARGUMENT_LIMIT + 1];
    unsigned count;
} Arguments;

static Node *load_field(Builder *builder, BasicType type, Node *object, uint32_t offset) {
    Node *load = BUILD(builder, LOAD_FIELD, stack_type(type), offset, object);
    load->memory_type = type;
    return load;
}

static Node *table_entry(Builder *builder, Node *table, Node *index) {
    Node *wide_index = BUILD(builder, UNARY, TYPE_LONG, OP_int_to_long, index);
    Node *offset = BUILD(builder, BINARY, TYPE_LONG, OP_shl_long, wide_index,
                         graph_constant(builder->graph, TYPE_LONG, value_long(3)));
    return build_metadata(builder, TYPE_LONG, BUILD(builder, BINARY, TYPE_LONG, OP_add_long, table, offset),
                          0);
}

static Node *select_virtual(Builder *builder, Node *receiver, Node *index) {
    return table_entry(
        builder,
        build_metadata(builder, TYPE_LONG, build_class_of(builder, receiver), offsetof(Class, vtable)),
        index);
}

static Node *select_in_interface(Builder *builder, Node *receiver, Node *interface, Node *index) {
    Node *class = build_class_of(builder, receiver);
    return table_entry(
        builder, build_non_zero(builder, BUILD(builder, ITABLE_ROW, TYPE_LONG, 0, class, interface)), index);
}

static Node *target_of(Builder *builder, Node *member_name) {
    return load_field(builder, TYPE_LONG, member_name, OFFSET_OF(MemberName, target));
}

static Node *select_linked(Builder *builder, CallKind kind, Arguments *arguments) {
    Node *member_name = arguments->inputs[--arguments->count];
    Node *its_kind = load_field(builder, TYPE_BYTE, member_name, OFFSET_OF(MemberName, kind));
    build_guard(
        builder, (Test){LESS, false}, its_kind,
        graph_constant(builder->graph, TYPE_INT, value_int(CALL_INVOKE_BASIC))); // see member_name_kind
    Node *target = target_of(builder, member_name);
    Node *index = load_field(builder, TYPE_INT, member_name, OFFSET_OF(MemberName, table_index));
    if (kind == CALL_LINK_TO_SPECIAL)
        build_non_zero(builder, arguments->inputs[0]);
    if (kind == CALL_LINK_TO_VIRTUAL)
        return select_virtual(builder, arguments->inputs[0], index);
    if (kind == CALL_LINK_TO_INTERFACE)
        return select_in_interface(builder, arguments->inputs[0],
                                   build_metadata(builder, TYPE_LONG, target, offsetof(Method, holder)),
                                   index);
    return target;
}

// As site_select does.
static Node *select_by_site(Builder *builder, const Site *site, Arguments *arguments) {
    Graph *graph = builder->graph;
    const ResolvedCall *call = &site->call;
    Node *receiver = arguments->inputs[0];
    if (call->kind > CALL_INVOKE_BASIC)
        return select_linked(builder, call->kind, arguments);
    if (site->opcode != JVM_OPC_invokedynamic)
        build_non_zero(builder, receiver);
    if (call->receiver_class &&
        (call->kind != CALL_INTERFACE || call->receiver_class != call->method->holder))
        build_non_zero(builder, BUILD(builder, IS_SUBTYPE, TYPE_INT, 0, build_class_of(builder, receiver),
                                      graph_pointer(graph, call->receiver_class)));
    Node *index = graph_constant(graph, TYPE_INT, value_int(call->table_index));
    if (call->kind == CALL_VIRTUAL)
        return select_virtual(builder, receiver, index);
    if (call->kind == CALL_INTERFACE)
        return select_in_interface(builder, receiver, graph_pointer(graph, call->method->holder), index);
    if (call->kind == CALL_INVOKE_BASIC) {
        Node *form = load_field(builder, TYPE_REFERENCE, receiver, OFFSET_OF(MethodHandle, form));
        return target_of(builder, load_field(builder, TYPE_REFERENCE, form, OFFSET_OF(LambdaForm, vmentry)));
    }
    if (call->kind == CALL_ADAPTER && call->appendix) {
        arguments->inputs[site->argument_slots] = build_root(builder, call->appendix);
        arguments->count = site->argument_slots + 1U;
    }
    return graph_pointer(graph, call->method);
}

static Node *select_method(Builder *builder, Arguments *arguments) {
    Graph *graph = builder->graph;
    const Instruction *instruction = &builder->source->instruction;
    Operation operation = builder->source->operation;
    Node *receiver = arguments->inputs[0];
    Node *index = graph_constant(graph, TYPE_INT, value_int(instruction->number));
    switch (operation - operation_shape(operation)) {
    case OP_call_virtual_1: return select_virtual(builder, receiver, index);
    case OP_call_interface_1:
        return select_in_interface(builder, receiver, graph_pointer(graph, instruction->class), index);
    case OP_call_selected_1: return select_by_site(builder, instruction->site, arguments);
    case OP_call_direct_1: build_non_zero(builder, receiver); __attribute__((fallthrough));
    default: return graph_pointer(graph, instruction->method);
    }
}

static bool is_identity_hash(const Method *method) {
    return method->holder == LOADED_CLASS(Object) && symbol_equals(method->name, "hashCode");
}

static void build_builtin(Builder *builder, NodeKind kind) {
    const Method *method = builder->graph->code->scopes[0].method;
    if (is_identity_hash(method)) {
        build_result(builder, BUILD(builder, IDENTITY_HASH, TYPE_INT, 0, builder->slots[0]));
        return;
    }
    BasicType type = kind == NODE_BUILTIN ? builder->source->type : TYPE_VOID;
    Node *call = build_node(builder, kind, type, (intptr_t)builder->source->instruction.builtin,
                            method->argument_slots, builder->slots);
    build_result(builder, build_throwing(builder, call));
}

bool build_call(Builder *builder) {
    const SourceInstruction *source = builder->source;
    if (source->operation == OP_call_builtin || source->operation == OP_try_intrinsic) {
        build_builtin(builder, source->operation == OP_call_builtin ? NODE_BUILTIN : NODE_INTRINSIC);
        return true;
    }
    if (!operation_is_call(source->operation))
        return false;
    CallShape shape = operation_shape(source->operation);
    Arguments arguments = {0};
    for (unsigned i = 0; i < (shape == SHAPE_RANGE ? source->instruction.c : 4U); i++)
        if (call_argument(&source->instruction, shape, i) != NO_SLOT) {
            arguments.inputs[i] = builder->slots[call_argument(&source->instruction, shape, i)];
            arguments.count = i + 1;
        }
    Node *method = select_method(builder, &arguments);
    if (!source->is_caught && node_is_constant(method) && is_identity_hash((const Method *)method->number))
        return build_result(builder, BUILD(builder, IDENTITY_HASH, TYPE_INT, 0, arguments.inputs[0]));
    arguments.inputs[arguments.count++] = method;
    return build_result(builder, build_throwing(builder, build_node(builder, NODE_CALL, source->type, 0,
                                                                    arguments.count, arguments.inputs)));
}
