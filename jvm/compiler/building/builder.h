// What the files that turn instructions into nodes share.
#pragma once

#include "jvm/compiler/passes.h"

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
// The same, but a failure is no error, and counts toward compiling again.
void build_expectation(Builder *builder, Test test, Node *left, Node *right);
// Each returns its argument.
Node *build_non_zero(Builder *builder, Node *value);
Node *build_result(Builder *builder, Node *value);

Node *build_number(Builder *builder, int32_t value);
Node *build_null(Builder *builder);
Node *build_test(Builder *builder, Test test, Node *left, Node *right);
Node *build_is_non_zero(Builder *builder, Node *value);
// Does not check the object for null.
Node *build_field(Builder *builder, BasicType type, Node *object, uint32_t offset);
// Null counts as an instance of `class_of_null`.
Node *build_type_test(Builder *builder, Node *object, Node *class_of_null, Node *super);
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

// A method of the JDK whose calls become nodes. `arguments` are its locals, and a receiver is not null.
// `build` returns NULL, having built nothing, to leave the call as it is. A table ends with an empty row.
typedef struct {
    const char *holder, *name, *descriptor;
    Node *(*build)(Builder *builder, Node *const *arguments);
} KnownMethod;

extern const KnownMethod known_queries[], known_math[];

// build_handlers.c. The first two end the block of an instruction that `is_caught`.
void build_caught_throw(Builder *builder, Node *exception);
void build_exception_test(Builder *builder);
// All of a block that is not ORDINARY.
void build_catching(Builder *builder);

#define OPERAND(builder, name) ((builder)->slots[(builder)->source->instruction.name])

static const Test IS_EQUAL = {EQUAL, false}, IS_NOT_EQUAL = {EQUAL, true};
