// Nodes for calls. Finding the target is spelt out as loads and checks, so that it can fold or leave a loop.
#include "jvm/compiler/building/builder.h"
#include "jvm/interpreter/builtins.h"
#include "jvm/linker/loader.h"
#include "jvm/linker/well_known.h"
#include "jvm/threads/java_thread.h"

typedef struct {
    Node *inputs[COMPILED_ARGUMENT_LIMIT + 1];
    unsigned count;
} Arguments;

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
    return build_field(builder, TYPE_LONG, member_name, OFFSET_OF(MemberName, target));
}

static Node *select_linked(Builder *builder, CallKind kind, Arguments *arguments) {
    Node *member_name = arguments->inputs[--arguments->count];
    Node *its_kind = build_field(builder, TYPE_BYTE, member_name, OFFSET_OF(MemberName, kind));
    build_guard(builder, (Test){LESS, false}, its_kind,
                build_number(builder, CALL_INVOKE_BASIC)); // see member_name_kind
    Node *target = target_of(builder, member_name);
    Node *index = build_field(builder, TYPE_INT, member_name, OFFSET_OF(MemberName, table_index));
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
    Node *index = build_number(builder, call->table_index);
    if (call->kind == CALL_VIRTUAL)
        return select_virtual(builder, receiver, index);
    if (call->kind == CALL_INTERFACE)
        return select_in_interface(builder, receiver, graph_pointer(graph, call->method->holder), index);
    if (call->kind == CALL_INVOKE_BASIC) {
        Node *form = build_field(builder, TYPE_REFERENCE, receiver, OFFSET_OF(MethodHandle, form));
        return target_of(builder, build_field(builder, TYPE_REFERENCE, form, OFFSET_OF(LambdaForm, vmentry)));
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
    Node *index = build_number(builder, instruction->number);
    switch (operation - operation_shape(operation)) {
    case OP_call_virtual_1: return select_virtual(builder, receiver, index);
    case OP_call_interface_1:
        return select_in_interface(builder, receiver, graph_pointer(graph, instruction->class), index);
    case OP_call_selected_1: return select_by_site(builder, instruction->site, arguments);
    case OP_call_direct_1: build_non_zero(builder, receiver); __attribute__((fallthrough));
    default: return graph_pointer(graph, instruction->method);
    }
}

static Node *build_from_table(Builder *builder, const KnownMethod *table, const Method *method,
                              Node *const *arguments) {
    for (const KnownMethod *known = table; known->name; known++)
        if (method_is_named(method, known->holder, known->name, known->descriptor))
            return known->build(builder, arguments);
    return NULL;
}

// Returns false unless nodes have taken the place of the call.
static bool build_known_method(Builder *builder, const Method *method, Node *const *arguments) {
    if (!(method->flags & METHOD_INTRINSIC_CANDIDATE) || method->holder->loader != &boot_loader ||
        builder->source->is_caught)
        return false;
    Node *result = build_from_table(builder, known_queries, method, arguments)
                       ?: build_from_table(builder, known_math, method, arguments);
    return result && builder->source->type == result->type && build_result(builder, result);
}

static void build_builtin(Builder *builder, NodeKind kind) {
    const Method *method = builder->graph->code->scopes[0].method;
    if (method->holder == LOADED_CLASS(Object) && build_known_method(builder, method, builder->slots))
        return;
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
    if (node_is_constant(method) &&
        build_known_method(builder, (const Method *)method->number, arguments.inputs))
        return true;
    arguments.inputs[arguments.count++] = method;
    return build_result(builder, build_throwing(builder, build_node(builder, NODE_CALL, source->type, 0,
                                                                    arguments.count, arguments.inputs)));
}
