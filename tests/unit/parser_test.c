// The class-file parser on one small file, whole and damaged. tests/java/classfile compares it with HotSpot.
#include "jvm/classfile/debug_tables.h"
#include "jvm/classfile/parser.h"
#include "tests/unit/test.h"

#include <stdlib.h>
#include <string.h>

// clang-format off
static const char file[] =
    "\xca\xfe\xba\xbe" "\0\0" "\0\x3d" "\0\x0e"
    "\1\0\3" "a/B"                      "\7\0\1"                  // 1, 2
    "\1\0\x10" "java/lang/Object"       "\7\0\3"                  // 3, 4
    "\1\0\1" "x"    "\1\0\1" "J"        "\1\0\5" "(J)[I"          // 5, 6, 7
    "\1\0\4" "Code" "\1\0\x0f" "LineNumberTable"                  // 8, 9
    "\1\0\x0d" "ConstantValue"          "\5\1\2\3\4\5\6\7\x08"    // 10, 11 and 12
    "\1\0\x0a" "SourceFile"                                       // 13
    "\0\x21" "\0\2" "\0\4" "\0\0"                                 // public class a/B extends Object
    "\0\1" "\0\x18\0\5\0\6" "\0\1" "\0\x0a\0\0\0\2\0\x0b"         // static final long x
    "\0\1" "\0\1\0\5\0\7" "\0\1" "\0\x08\0\0\0\x26"               // public int[] x(long)
        "\0\1\0\3" "\0\0\0\2\x01\xb0" "\0\0" "\0\2"               // returns null, with two tables of lines
        "\0\x09\0\0\0\6\0\1\0\0\0\x0a" "\0\x09\0\0\0\6\0\1\0\1\0\x0b"
    "\0\1" "\0\x0d\0\0\0\2\0\5";
// clang-format on

enum { FILE_SIZE = sizeof file - 1 };

typedef struct {
    Class class;
    Arena arena;
    ClassError error;
} Outcome;

// From a block of exactly its size, so that ASan sees a read beyond it, or after it is freed.
static bool parse(Outcome *outcome, const char *bytes, size_t size, ClassSource source) {
    uint8_t *copy = memcpy(malloc(size), bytes, size);
    *outcome = (Outcome){0};
    source.bytes = (Bytes){copy, size};
    bool is_accepted = class_parse(&outcome->class, &outcome->arena, &source, &outcome->error);
    free(copy);
    return is_accepted;
}

TEST(a_class_holds_what_its_file_says) {
    Outcome it;
    REQUIRE(parse(&it, file, FILE_SIZE, (ClassSource){.spare_field_count = 1}));
    const Field *field = it.class.fields;
    const Method *method = it.class.methods;
    CHECK_STRING(it.class.name->text, "a/B");
    CHECK_STRING(it.class.source_file->text, "x");
    CHECK(it.class.field_count == 1 && field->type == TYPE_LONG && field[1].name == NULL);
    CHECK_EQUAL(it.class.pool.entries[field->constant_value_index].number.l, 0x0102030405060708);
    CHECK(method->argument_slots == 3 && method->return_type == TYPE_REFERENCE &&
          method->code.data[1] == JVM_OPC_areturn);
    CHECK_EQUAL(method_line_number(method, 0), 10);
    CHECK_EQUAL(method_line_number(method, 1), 11);
    arena_destroy(&it.arena);
}

TEST(only_a_hidden_class_may_have_another_name) {
    Outcome it;
    Symbol *name = symbol_from("a/Other");
    CHECK(!parse(&it, file, FILE_SIZE, (ClassSource){.name = name}));
    CHECK_STRING(it.error.exception, "java/lang/NoClassDefFoundError");
    REQUIRE(parse(&it, file, FILE_SIZE, (ClassSource){.name = name, .is_hidden = true}));
    CHECK(strncmp(it.class.name->text, "a/Other+0x", 10) == 0);
    CHECK(pool_text(&it.class.pool, it.class.this_index) == it.class.name);
    CHECK(it.class.methods->flags & METHOD_HIDDEN);
    arena_destroy(&it.arena);
    symbol_release(name);
}

TEST(a_preview_class_needs_permission) {
    char preview[sizeof file];
    memcpy(preview, file, sizeof file);
    preview[4] = preview[5] = '\xff';
    Outcome it;
    CHECK(!parse(&it, preview, FILE_SIZE, (ClassSource){0}));
    CHECK_STRING(it.error.exception, "java/lang/UnsupportedClassVersionError");
    CHECK(parse(&it, preview, FILE_SIZE, (ClassSource){.allows_preview = true}));
    arena_destroy(&it.arena);
}

TEST(a_file_cut_anywhere_is_truncated) {
    for (size_t size = 1; size < FILE_SIZE; size++) {
        Outcome it;
        CHECK(!parse(&it, file, size, (ClassSource){0}));
        CHECK_STRING(it.error.message, "Truncated class file");
    }
}

TEST(no_damage_to_one_byte_crashes_or_leaks) {
    static const char values[] = {0, 1, 2, 5, 7, 10, 12, 15, 18, 19, '(', '[', 'L', '\xc0', '\xff'};
    size_t memory = metaspace_size();
    Symbol *witness = symbol_from("a/B");
    for (size_t at = 0; at < FILE_SIZE; at++) {
        for (size_t i = 0; i < sizeof values; i++) {
            char damaged[sizeof file];
            memcpy(damaged, file, sizeof file);
            damaged[at] = values[i];
            Outcome it;
            if (parse(&it, damaged, FILE_SIZE, (ClassSource){.is_privileged = true}))
                arena_destroy(&it.arena);
            else
                CHECK(it.error.exception && it.error.message[0]);
        }
    }
    CHECK_EQUAL(metaspace_size(), memory);
    CHECK_EQUAL(witness->reference_count, 1);
    symbol_release(witness);
}
