// The ClassFile structure (JVMS 4.1), from top to bottom.
#include "jvm/classfile/parse.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PREVIEW_MINOR_VERSION = 65535 };

#define REFUSE_VERSION(parser, format, ...)                                                                  \
    class_refuse(&(parser)->refusal, "java/lang/UnsupportedClassVersionError", format, (parser)->class_name, \
                 (parser)->class->major_version, (parser)->class->minor_version, ##__VA_ARGS__)

static void check_version(Parser *parser, unsigned major, unsigned minor) {
    if (major < CLASS_VERSION_OLDEST)
        REFUSE_VERSION(parser, "%s (class file version %u.%u) was compiled with an invalid major version");
    if (major > CLASS_VERSION_NEWEST)
        REFUSE_VERSION(
            parser,
            "%s has been compiled by a more recent version of the Java Runtime (class file version %u.%u), "
            "this version of the Java Runtime only recognizes class file versions up to %u.0",
            CLASS_VERSION_NEWEST);
    if (major < JAVA_12 || minor == 0)
        return;
    if (minor != PREVIEW_MINOR_VERSION)
        REFUSE_VERSION(parser,
                       "%s (class file version %u.%u) was compiled with an invalid non-zero minor version");
    if (major != CLASS_VERSION_NEWEST)
        REFUSE_VERSION(
            parser,
            "%s (class file version %u.%u) was compiled with preview features that are unsupported. This "
            "version of the Java Runtime only recognizes preview features for class file version %u.%u",
            CLASS_VERSION_NEWEST, PREVIEW_MINOR_VERSION);
    if (!parser->source->allows_preview)
        REFUSE_VERSION(parser, "Preview features are not enabled for %s (class file version %u.%u). "
                               "Try running with '--enable-preview'");
}

static void read_header(Parser *parser, Class *class) {
    parse_expect(parser, 8);
    uint32_t magic = parse_u4(parser);
    PARSE_CHECK(parser, magic == 0xcafebabe, "Incompatible magic value %u", magic);
    class->minor_version = parse_u2(parser);
    class->major_version = parse_u2(parser);
    check_version(parser, class->major_version, class->minor_version);
}

// Code and attributes stay in the form that the file has, and all of them come after the pool.
static void move_to_arena(Parser *parser) {
    size_t size = parser->end - parser->at;
    parser->at = class_require_memory(&parser->refusal, arena_copy(&parser->arena, parser->at, size));
    parser->end = parser->at + size;
}

static void read_this_class(Parser *parser, Class *class) {
    class->this_index = PARSE_INDEX(parser, Class, "Invalid this class index %u in constant pool");
    class->name = pool_text(&class->pool, class->this_index);
    PARSE_CHECK(parser, class->name->text[0] != '[', "Bad class name");
    const Symbol *expected = parser->source->name;
    if (!expected)
        parser->class_name = class->name->text;
    else if (expected != class->name && !parser->source->is_hidden)
        class_refuse(&parser->refusal, "java/lang/NoClassDefFoundError", "%s (wrong name: %s)",
                     expected->text, class->name->text);
}

static bool is_object(const Symbol *name) {
    return symbol_equals(name, "java/lang/Object");
}

static void read_super_class(Parser *parser, Class *class) {
    unsigned index = class->super_index = parse_u2(parser);
    PARSE_CHECK(parser,
                index ? parse_is(parser, index, JVM_CONSTANT_Class)
                      : is_object(class->name) && !parser->source->is_hidden,
                "Invalid superclass index %u", index);
    PARSE_CHECK(parser, !index || pool_text(&class->pool, index)->text[0] != '[', "Bad superclass name");
}

static void read_interfaces(Parser *parser, Class *class) {
    class->interface_count = parse_u2(parser);
    class->interface_indexes = PARSE_NEW(parser, uint16_t, class->interface_count);
    class->interfaces = PARSE_NEW(parser, Class *, class->interface_count);
    for (unsigned i = 0; i < class->interface_count; i++) {
        class->interface_indexes[i] =
            PARSE_INDEX(parser, Class, "Interface name has bad constant pool index %u");
        PARSE_CHECK(parser, pool_text(&class->pool, class->interface_indexes[i])->text[0] != '[',
                    "Bad interface name");
    }
    if (!parser->is_strict || class->interface_count < 2)
        return;
    parse_keys_clear(parser, class->interface_count);
    for (unsigned i = 0; i < class->interface_count; i++) {
        const Symbol *name = pool_text(&class->pool, class->interface_indexes[i]);
        PARSE_CHECK(parser, parse_keys_add(parser, (Key){(uintptr_t)name, 0}),
                    "Duplicate interface name \"%s\"", name->text);
    }
}

static void check_supertypes(Parser *parser, const Class *class) {
    if (!class->super_index)
        PARSE_CHECK(parser, class->interface_count == 0, "java.lang.Object cannot implement an interface");
    else if (class_is_interface(class))
        PARSE_CHECK(parser, is_object(pool_text(&class->pool, class->super_index)),
                    "Interfaces must have java.lang.Object as superclass");
}

// The address makes the name unique. Descriptors keep the file's name, so they never mean this class.
static void rename_hidden(Parser *parser, Class *class) {
    size_t size = strlen(parser->class_name) + sizeof "+0x0123456789abcdef";
    char *name = PARSE_NEW(parser, char, size);
    (void)snprintf(name, size, "%s+0x%016lx", parser->class_name, (unsigned long)class);
    class->name = class_require_memory(&parser->refusal, arena_intern(&parser->arena, name, size - 1));
    class->is_hidden = true;
    ConstantPool *pool = &class->pool;
    pool->entries[pool->count].utf8 = class->name;
    pool->entries[class->this_index].index = pool->count;
}

static void read_class(Parser *parser, Class *class) {
    class_require_memory(&parser->refusal, attributes_intern_names() ? class : NULL);
    read_header(parser, class);
    parse_pool(parser);
    move_to_arena(parser);
    parse_expect(parser, 8);
    class->access = parse_class_access(parser, parse_u2(parser), false);
    PARSE_CHECK(parser, !parser->module_tag, "Unknown constant tag %u", parser->module_tag);
    read_this_class(parser, class);
    read_super_class(parser, class);
    read_interfaces(parser, class);
    parse_fields(parser);
    parse_methods(parser);
    parse_class_attributes(parser);
    if (parser->at != parser->end)
        PARSE_FAIL(parser, "Extra bytes at the end of class file %s", parser->class_name);
    check_supertypes(parser, class);
    if (parser->source->is_hidden)
        rename_hidden(parser, class);
}

// Apart from its caller, whose variables longjmp would leave indeterminate.
__attribute__((noinline)) static bool try_read_class(Parser *parser) {
    if (setjmp(parser->refusal.exit))
        return false;
    read_class(parser, parser->class);
    return true;
}

bool class_parse(Class *class, Arena *arena, const ClassSource *source, ClassError *error) {
    Parser parser = {
        .at = source->bytes.data,
        .end = source->bytes.data + source->bytes.length,
        .class = class,
        .source = source,
        .is_strict = !source->is_trusted,
        .class_name = source->name ? source->name->text : "<Unknown>",
        .refusal.error = error,
    };
    bool is_accepted = try_read_class(&parser);
    free(parser.keys);
    if (is_accepted)
        arena_merge(arena, &parser.arena);
    else
        arena_destroy(&parser.arena);
    return is_accepted;
}
