#include "jvm/runtime/boxes.h"

#include "jvm/jni/values.h"
#include "jvm/linker/initialize.h"
#include "jvm/linker/well_known.h"

static const struct {
    KnownRow class, value;
} rows[] = {
#define X(constant, descriptor, name, c_type, box) [TYPE_##constant] = {KNOWN_##box, KNOWN_##box##_value},
    PRIMITIVE_TYPES(X)
#undef X
};

uint16_t box_value_offset(BasicType type) {
    return (uint16_t)well_known[rows[type].value].offset;
}

static void *value_address(Ref box, BasicType type) {
    return field_address(box, box_value_offset(type));
}

Ref box_new(JavaThread *thread, BasicType type, Value value) {
    if (type == TYPE_REFERENCE)
        return value.ref;
    if (type == TYPE_VOID)
        return 0;
    Ref box = well_known_instance(thread, rows[type].class);
    if (box)
        value_store(value_address(box, type), type, value);
    return box;
}

Ref box_cache(BasicType type) {
    const Class *holder = type == TYPE_INT ? LOADED_CLASS(IntegerCache) : LOADED_CLASS(LongCache);
    uint32_t offset = type == TYPE_INT ? OFFSET_OF(IntegerCache, cache) : OFFSET_OF(LongCache, cache);
    return holder && class_is_initialized(holder) ? field_get_ref(*holder->mirror, offset) : 0;
}

Ref box_cached(BasicType type, Value value) {
    Ref cache = box_cache(type);
    uint64_t index = (uint64_t)(type == TYPE_INT ? value.i : value.l) - LEAST_CACHED_BOX;
    return cache && index < (uint64_t)array_length(cache) ? array_get_ref(cache, index) : 0;
}

Ref box_value_of(JavaThread *thread, BasicType type, Value value) {
    return box_cached(type, value) ?: box_new(thread, type, value);
}

BasicType box_type(Ref object) {
    for (BasicType type = 0; object && type < TYPE_REFERENCE; type++)
        if (ref_class(object) == well_known[rows[type].class].class)
            return type;
    return TYPE_REFERENCE;
}

Value box_value(Ref box) {
    BasicType type = box_type(box);
    return value_load(value_address(box, type), type);
}

bool value_widen(Value *value, BasicType from, BasicType to) {
    static const uint8_t ranks[TYPE_COUNT] = {
        [TYPE_BYTE] = 1, [TYPE_SHORT] = 2, [TYPE_CHAR] = 2,  [TYPE_INT] = 3,
        [TYPE_LONG] = 4, [TYPE_FLOAT] = 5, [TYPE_DOUBLE] = 6};
    if (from == to)
        return true;
    if (!ranks[from] || ranks[to] <= ranks[from] || to == TYPE_CHAR)
        return false;
    int64_t integer = from == TYPE_LONG ? value->l : value->i;
    if (to == TYPE_LONG)
        *value = value_long(integer);
    else if (to == TYPE_FLOAT)
        *value = value_float((float)integer);
    else if (to == TYPE_DOUBLE)
        *value = value_double(from == TYPE_FLOAT ? value->f : (double)integer);
    return true;
}
