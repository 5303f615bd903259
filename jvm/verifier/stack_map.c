// Reading a StackMapTable (JVMS 4.7.4).
#include "jvm/runtime/exceptions.h"
#include "jvm/verifier/checker.h"

enum {
    SAME_LOCALS_1_STACK_ITEM = 64,
    FIRST_RESERVED = 128,
    SAME_LOCALS_1_STACK_ITEM_EXTENDED = 247,
    SAME_FRAME_EXTENDED = 251, // chop frames lie below it, and append frames above
    FULL_FRAME = 255,
};

static void require(Checker *checker, bool condition, const char *complaint) {
    if (condition)
        return;
    // Thrown at once, because HotSpot gives such a class no second chance with the old verifier.
    THROW(checker->thread, ClassFormatError, "StackMapTable format error: %s", complaint);
    checker_abandon(checker);
}

static unsigned take(Checker *checker, Bytes *rest, unsigned size) {
    require(checker, rest->length >= size, "access beyond the end of attribute");
    unsigned value = size == 1 ? *rest->data : bytes_u2(rest->data);
    *rest = (Bytes){rest->data + size, rest->length - size};
    return value;
}

static bool has_uninitialized_this(const Slots *slots) {
    return slots && slots->has_uninitialized_this;
}

static const Slots *append(Checker *checker, const Slots *slots, Type type) {
    Slots *last = CHECKER_NEW(checker, &checker->now.arena, Slots, 1);
    *last = (Slots){slots, type, slots ? slots->count + 1 : 1,
                    type == KIND_UNINITIALIZED_THIS || has_uninitialized_this(slots)};
    return type_is_wide(type) ? append(checker, last, type_second_half(type)) : last;
}

static Type read_type(Checker *checker, Bytes *rest) {
    unsigned kind = take(checker, rest, 1);
    require(checker, kind <= KIND_UNINITIALIZED, "bad verification type");
    if (kind < KIND_OBJECT)
        return kind;
    unsigned detail = take(checker, rest, 2);
    if (kind == KIND_OBJECT) {
        require(checker, pool_tag(checker->pool, detail) == JVM_CONSTANT_Class, "bad class index");
        return checker_class_type(checker, detail);
    }
    Bytes code = checker->now.method->code;
    if (detail >= code.length || !checker->now.starts_instruction[detail] || code.data[detail] != JVM_OPC_new)
        checker_refuse_format(checker, "StackMapTable format error: bad offset for Uninitialized");
    return type_with_detail(KIND_UNINITIALIZED, detail);
}

static const Slots *read_types(Checker *checker, Bytes *rest, const Slots *slots, unsigned count,
                               unsigned limit) {
    while (count--)
        slots = append(checker, slots, read_type(checker, rest));
    if (slots && slots->count > limit)
        checker_refuse_format(checker, "StackMapTable format error: bad type array size");
    return slots;
}

static const Slots *chop(Checker *checker, const Slots *locals, unsigned count) {
    while (count--) {
        if (!locals)
            checker_refuse_format(checker, "StackMapTable format error: bad type array size");
        locals = type_is_second_half(locals->type) ? locals->previous->previous : locals->previous;
    }
    return locals;
}

// Turns `frame`, which is the one before, into the next.
static void read_frame(Checker *checker, Bytes *rest, DeclaredFrame *frame) {
    const Method *method = checker->now.method;
    unsigned tag = take(checker, rest, 1);
    unsigned distance = tag < FIRST_RESERVED ? tag % SAME_LOCALS_1_STACK_ITEM : take(checker, rest, 2);
    require(checker, tag < FIRST_RESERVED || tag >= SAME_LOCALS_1_STACK_ITEM_EXTENDED, "reserved frame type");
    frame->bci += distance + 1;
    unsigned stack_count = 0;
    if (tag <= SAME_LOCALS_1_STACK_ITEM_EXTENDED) {
        stack_count = tag >= SAME_LOCALS_1_STACK_ITEM;
    } else if (tag < SAME_FRAME_EXTENDED) {
        frame->locals = chop(checker, frame->locals, SAME_FRAME_EXTENDED - tag);
        frame->is_this_uninitialized = false;
    } else if (tag < FULL_FRAME) {
        frame->locals =
            read_types(checker, rest, frame->locals, tag - SAME_FRAME_EXTENDED, method->max_locals);
    } else {
        frame->locals = read_types(checker, rest, NULL, take(checker, rest, 2), method->max_locals);
        frame->is_this_uninitialized = false;
        stack_count = take(checker, rest, 2);
    }
    frame->stack = read_types(checker, rest, NULL, stack_count, method->max_stack);
    frame->is_this_uninitialized |=
        has_uninitialized_this(frame->locals) || has_uninitialized_this(frame->stack);
}

static void read_frames(Checker *checker, Bytes rest, DeclaredFrame frame) {
    MethodState *now = &checker->now;
    frame.bci = UINT32_MAX; // so that the first frame's bci is its distance
    for (unsigned count = take(checker, &rest, 2); count > 0; count--) {
        read_frame(checker, &rest, &frame);
        VERIFY(checker, frame.bci < now->method->code.length && now->starts_instruction[frame.bci],
               "StackMapTable error: bad offset");
        now->frame_at[frame.bci] = CHECKER_NEW(checker, &now->arena, DeclaredFrame, 1);
        *now->frame_at[frame.bci] = frame;
    }
    require(checker, rest.length == 0, "wrong attribute size");
}

DeclaredFrame stack_map_read(Checker *checker, Bytes table) {
    const Method *method = checker->now.method;
    const Signature *signature = checker_signature(checker, method->descriptor);
    checker->now.result = signature->result;
    DeclaredFrame entry = {.is_this_uninitialized =
                               checker->class->super && symbol_equals(method->name, "<init>")};
    if (!method_is_static(method))
        entry.locals =
            append(checker, NULL, entry.is_this_uninitialized ? KIND_UNINITIALIZED_THIS : checker->this_type);
    for (unsigned i = 0; i < signature->parameter_count; i++)
        entry.locals = append(checker, entry.locals, signature->parameters[i]);
    if (table.length > 0)
        read_frames(checker, table, entry);
    return entry;
}
