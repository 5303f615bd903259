// What can be read off classes and new objects at compile time.
#include "jvm/compiler/simplifying/fold.h"
#include "jvm/jni/values.h"
#include "jvm/linker/subtype.h"
#include "jvm/linker/well_known.h"

static Class *class_named_by(const Node *node) {
    return node_is_constant(node) ? (Class *)node->number : NULL;
}

static Node *fold_class_of(Simplifier *simplifier, Node *node) {
    Node *object = node->inputs[0];
    if (node_exact_class(object))
        return graph_pointer(simplifier->graph, node_exact_class(object));
    if (node->input_count == 2 && node_is_constant(object))
        return node->inputs[1];
    if (node->input_count == 2 && knowledge_is_non_null(simplifier, object))
        node->input_count = 1;
    return node;
}

static Node *fold_length(Simplifier *simplifier, Node *node) {
    const Node *array = node->inputs[0];
    if (array->kind == NODE_METADATA && array->root_load)
        return constant(simplifier, TYPE_INT, instruction_root_length(array->root_load));
    return array->kind == NODE_NEW_ARRAY ? array->inputs[1] : node;
}

static Node *fold_subtype_test(Simplifier *simplifier, Node *node) {
    Node *tested = node->inputs[0];
    const Class *class = class_named_by(tested);
    const Class *super = class_named_by(node->inputs[1]);
    if (tested == node->inputs[1] || (super == LOADED_CLASS(Object) && tested->kind == NODE_CLASS_OF))
        return constant(simplifier, TYPE_INT, true);
    if (class && super)
        return constant(simplifier, TYPE_INT, class_is_subtype(class, super));
    if (!super || super->display_index == CLASS_NOT_IN_DISPLAY)
        return node;
    if (!(super->access & JVM_ACC_FINAL) || super->layout == LAYOUT_REFERENCE_ARRAY)
        tested = simplifier_make(simplifier, NODE_METADATA, TYPE_LONG,
                                 (int64_t)(offsetof(Class, display) + super->display_index * sizeof(Class *)),
                                 tested, NULL);
    return simplifier_make(simplifier, NODE_TEST, TYPE_INT, 0, tested, node->inputs[1]);
}

static Node *fold_metadata(Simplifier *simplifier, Node *node) {
    Node *address = node->inputs[0];
    if (address->kind == NODE_BINARY && address->number == OP_add_long &&
        node_is_constant(address->inputs[1])) {
        node->number += address->inputs[1]->number;
        address = node->inputs[0] = address->inputs[0];
    }
    if (!node_is_constant(address) || node->type == TYPE_REFERENCE)
        return node;
    return graph_constant(simplifier->graph, node->type,
                          value_load((void *)(address->number + node->number), node->memory_type));
}

static Node *fold_itable_row(Simplifier *simplifier, Node *node) {
    const Class *class = class_named_by(node->inputs[0]);
    const Class *interface = class_named_by(node->inputs[1]);
    if (!class || !interface)
        return node;
    const ItableRow *row = class_itable_row(class, interface);
    return row && !row->methods ? node : graph_pointer(simplifier->graph, row ? row->methods : NULL);
}

// NULL unless the mirror comes from getClass.
static Node *class_of_mirror(const Node *mirror) {
    const Node *root = mirror->kind == NODE_METADATA ? mirror->inputs[0] : NULL;
    return root && root->kind == NODE_METADATA && root->number == offsetof(Class, mirror) ? root->inputs[0]
                                                                                          : NULL;
}

static Node *fold_field(Node *load) {
    const Node *object = load->inputs[0];
    if (load->type == TYPE_LONG && load->memory_type == TYPE_INT) // see record_of
        return class_of_mirror(object) ?: load;
    return object->kind == NODE_BOX && object->inputs[1]->type == load->memory_type ? object->inputs[1]
                                                                                    : load;
}

Node *fold_object_node(Simplifier *simplifier, Node *node) {
    switch (node->kind) {
    case NODE_ARRAY_LENGTH: return fold_length(simplifier, node);
    case NODE_LOAD_FIELD: return fold_field(node);
    case NODE_CLASS_OF: return fold_class_of(simplifier, node);
    case NODE_IS_SUBTYPE: return fold_subtype_test(simplifier, node);
    case NODE_METADATA: return fold_metadata(simplifier, node);
    case NODE_ITABLE_ROW: return fold_itable_row(simplifier, node);
    default: return node;
    }
}
