// What the parts of the parser share. Their messages, and the order of their checks, are HotSpot's.
#pragma once

#include "jvm/classfile/attributes.h"
#include "jvm/classfile/parser.h"

typedef struct {
    uint64_t first, second;
} Key;

typedef struct {
    const uint8_t *at, *end;
    Class *class;
    const ClassSource *source;
    bool is_strict;           // makes the costly checks
    const char *class_name;   // for messages
    uint8_t module_tag;       // a tag that only module-info may have, if the pool has one
    uint32_t bootstraps_used; // one more than the highest index that the pool mentions
    Arena arena;              // joins the loader's if the class is accepted
    struct KeySlot *keys;     // a set, for finding duplicates
    size_t key_capacity;
    Refusal refusal;
} Parser;

static inline bool parse_since(const Parser *parser, unsigned version) {
    return parser->class->major_version >= version;
}

#define PARSE_FAIL(parser, ...) class_refuse(&(parser)->refusal, CLASS_FORMAT_ERROR, __VA_ARGS__)
#define PARSE_CHECK(parser, condition, format, ...) \
    (LIKELY(condition)                              \
         ? (void)0                                  \
         : PARSE_FAIL(parser, format " in class file %s", ##__VA_ARGS__, (parser)->class_name))
#define PARSE_NEW(parser, type, count) \
    ((type *)class_require_memory(&(parser)->refusal, UNSHARED_NEW(&(parser)->arena, type, count)))

ALWAYS_INLINE void parse_expect(Parser *parser, size_t size) {
    if (UNLIKELY(size > (size_t)(parser->end - parser->at)))
        PARSE_FAIL(parser, "Truncated class file");
}

ALWAYS_INLINE Bytes parse_bytes(Parser *parser, uint32_t length) {
    parse_expect(parser, length);
    parser->at += length;
    return (Bytes){parser->at - length, length};
}

ALWAYS_INLINE uint8_t parse_u1(Parser *parser) {
    return *parse_bytes(parser, 1).data;
}

ALWAYS_INLINE uint16_t parse_u2(Parser *parser) {
    return bytes_u2(parse_bytes(parser, 2).data);
}

ALWAYS_INLINE uint32_t parse_u4(Parser *parser) {
    return bytes_u4(parse_bytes(parser, 4).data);
}

static inline Bytes parse_bytes_since(const Parser *parser, const uint8_t *start) {
    return (Bytes){start, (uint32_t)(parser->at - start)};
}

ALWAYS_INLINE bool parse_is(const Parser *parser, unsigned index, uint8_t tag) {
    return pool_tag(&parser->class->pool, index) == tag;
}

// Reads the index of an entry that must have this tag. `complaint` is a format that takes the index.
#define PARSE_INDEX(parser, tag, complaint)                                                   \
    ({                                                                                        \
        uint16_t index_ = parse_u2(parser);                                                   \
        PARSE_CHECK(parser, parse_is(parser, index_, JVM_CONSTANT_##tag), complaint, index_); \
        index_;                                                                               \
    })
#define PARSE_UTF8(parser, complaint) pool_utf8(&(parser)->class->pool, PARSE_INDEX(parser, Utf8, complaint))

// parse_keys.c
void parse_keys_clear(Parser *parser, size_t room);
bool parse_keys_add(Parser *parser, Key key); // false if it was there already
bool parse_keys_contain(const Parser *parser, Key key);

// parse_names.c: JVMS 4.2, 4.3 and 4.4.7. These check nothing unless the parser is strict.
void parse_check_utf8(Parser *parser, Bytes text);
void parse_check_class_name(Parser *parser, const Symbol *name);
void parse_check_field_name(Parser *parser, const Symbol *name);
void parse_check_method_name(Parser *parser, const Symbol *name);
void parse_check_field_descriptor(Parser *parser, const Symbol *name, const Symbol *descriptor);
void parse_check_method_descriptor(Parser *parser, const char *name, const Symbol *descriptor);
// That <init> and <clinit> have descriptors that suit them.
void parse_check_special_method(Parser *parser, const Symbol *name, const Symbol *descriptor);
_Noreturn void parse_refuse_descriptor(Parser *parser, const char *kind, const char *name,
                                       const Symbol *descriptor);

// parse_access.c: each returns the flags that count.
uint16_t parse_class_access(Parser *parser, uint16_t flags, bool is_inner);
uint16_t parse_field_access(Parser *parser, uint16_t flags);
uint16_t parse_method_access(Parser *parser, uint16_t flags, const Symbol *name);

void parse_pool(Parser *parser);
void parse_fields(Parser *parser);
void parse_methods(Parser *parser);
void parse_code(Parser *parser, Method *method, uint32_t length);
void parse_class_attributes(Parser *parser);
