// Nodes for the JDK's native methods that only ask about an object or a class. They mirror the builtins in
// jvm/jdk, but can fold, and leave loops.
#include "jvm/compiler/building/builder.h"
#include "jvm/linker/well_known.h"

static Node *record_of(Builder *builder, Node *mirror) {
    Node *load = build_field(builder, TYPE_INT, build_non_zero(builder, mirror), OFFSET_OF(Class, record));
    load->type = TYPE_LONG;
    return load;
}

#define CLASS_MEMBER(builder, type, mirror, member) \
    build_metadata(builder, type, record_of(builder, mirror), offsetof(Class, member))

static Node *identity_hash(Builder *builder, Node *const *arguments) {
    return BUILD(builder, IDENTITY_HASH, TYPE_INT, 0, arguments[0]);
}

// Once there has been a null, this is a call again.
static Node *identity_hash_unless_null(Builder *builder, Node *const *arguments) {
    if (builder->source->is_visited)
        return NULL;
    build_expectation(builder, IS_NOT_EQUAL, arguments[0], build_null(builder));
    return identity_hash(builder, arguments);
}

static Node *is_array(Builder *builder, Node *const *arguments) {
    return build_is_non_zero(builder, CLASS_MEMBER(builder, TYPE_LONG, arguments[0], component));
}

static Node *is_primitive(Builder *builder, Node *const *arguments) {
    return build_test(builder, IS_NOT_EQUAL, CLASS_MEMBER(builder, TYPE_BYTE, arguments[0], type),
                      build_number(builder, TYPE_REFERENCE));
}

static Node *is_interface(Builder *builder, Node *const *arguments) {
    return build_is_non_zero(builder, BUILD(builder, BINARY, TYPE_INT, OP_and_int,
                                            CLASS_MEMBER(builder, TYPE_CHAR, arguments[0], access),
                                            build_number(builder, JVM_ACC_INTERFACE)));
}

static Node *is_assignable_from(Builder *builder, Node *const *arguments) {
    Node *super = record_of(builder, arguments[0]);
    return BUILD(builder, IS_SUBTYPE, TYPE_INT, 0, record_of(builder, arguments[1]), super);
}

static Node *is_instance(Builder *builder, Node *const *arguments) {
    Node *super = record_of(builder, arguments[0]);
    return BUILD(builder, BINARY, TYPE_INT, OP_and_int, build_type_test(builder, arguments[1], super, super),
                 build_is_non_zero(builder, arguments[1]));
}

// The referent is only compared, so a snapshot need not hear of it. A load barrier would keep it alive.
static Node *refers_to(Builder *builder, Node *const *arguments) {
    if (barrier_kind & BARRIER_LOAD)
        return NULL;
    Node *referent = build_field(builder, TYPE_REFERENCE, arguments[0], OFFSET_OF(Reference, referent));
    referent->is_volatile = true;
    return build_test(builder, IS_EQUAL, referent, arguments[1]);
}

const KnownMethod known_queries[] = {
    {"java/lang/Object", "hashCode", "()I", identity_hash},
    {"java/lang/System", "identityHashCode", "(" J_OBJECT ")I", identity_hash_unless_null},
    {"java/lang/Class", "isArray", "()Z", is_array},
    {"java/lang/Class", "isPrimitive", "()Z", is_primitive},
    {"java/lang/Class", "isInterface", "()Z", is_interface},
    {"java/lang/Class", "isAssignableFrom", "(" J_CLASS ")Z", is_assignable_from},
    {"java/lang/Class", "isInstance", "(" J_OBJECT ")Z", is_instance},
    {"java/lang/ref/Reference", "refersTo0", "(" J_OBJECT ")Z", refers_to},
    {0},
};
