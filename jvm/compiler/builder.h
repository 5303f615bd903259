// What the files that turn instructions into nodes share.
#pragma once

#include "jvm/compiler/ir.h"

typedef struct {
    Graph *graph;
    Block *block;
    Node **slots;   // the frame, as of now
    uint32_t index; // of the current instruction
    const SourceInstruction *source;
    State *state; // before it, once something has needed that
} Builder;

Node *build_node(Builder *builder, NodeKind kind, BasicType type, int64_t number, unsigned input_count,
                 Node *const *inputs);
#define BUILD(builder, kind, type, number, ...)                                         \
    build_node(builder, NODE_##kind, type, number, COUNT_OF(((Node *[]){__VA_ARGS__})), \
               (Node *[]){__VA_ARGS__})

State *state_before(Builder *builder);
// Marks the node as one that can throw.
Node *build_throwing(Builder *builder, Node *node);
// The interpreter repeats the instruction if the test fails.
Node *build_guard(Builder *builder, Test test, Node *left, Node *right);
// Each returns its argument.
Node *build_non_zero(Builder *builder, Node *value);
Node *build_result(Builder *builder, Node *value);

Node *build_metadata(Builder *builder, BasicType type, Node *address, size_t offset);
Node *build_root(Builder *builder, const Ref *root);
// Checks the object for null.
Node *build_class_of(Builder *builder, Node *object);

// Each returns false if the current instruction is not of its family.
bool build_arithmetic(Builder *builder);
bool build_memory_access(Builder *builder);
bool build_object_operation(Builder *builder);
bool build_call(Builder *builder);
void build_terminator(Builder *builder);

// build_handlers.c. The first two end the block of an instruction that `is_caught`.
void build_caught_throw(Builder *builder, Node *exception);
void build_exception_test(Builder *builder);
// All of a block that is not ORDINARY.
void build_catching(Builder *builder);

#define OPERAND(builder, name) ((builder)->slots[(builder)->source->instruction.name])

static const Test IS_EQUAL = {EQUAL, false}, IS_NOT_EQUAL = {EQUAL, true};
