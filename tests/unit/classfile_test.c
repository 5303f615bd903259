// Symbols, arenas, descriptors, bytecode decoding and names.
#include "jvm/classfile/arena.h"
#include "jvm/classfile/bytecode.h"
#include "jvm/classfile/debug_tables.h"
#include "jvm/classfile/descriptor.h"
#include "jvm/classfile/names.h"
#include "tests/unit/test.h"

#include <stdio.h>
#include <string.h>

#define BYTES(...) ((Bytes){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})

TEST(a_symbol_lives_until_its_last_release) {
    size_t before = symbol_count();
    Symbol *symbol = symbol_from("a/Symbol");
    CHECK(symbol_intern("a/Symbol/and/more", 8) == symbol);
    CHECK(symbol_retain(symbol) == symbol);
    symbol_release(symbol);
    symbol_release(symbol);
    CHECK(symbol_equals(symbol, "a/Symbol"));
    CHECK_EQUAL(symbol_count(), before + 1);
    symbol_release(symbol);
    CHECK_EQUAL(symbol_count(), before);
}

TEST(every_byte_tells_symbols_apart) {
    char text[] = "~~~~~~~~~~~~~~~~~~~~~~~~~";
    Arena arena = {0};
    for (size_t length = 1; length < sizeof text; length++) {
        const Symbol *plain = arena_intern(&arena, text, length);
        for (size_t i = 0; i < length; i++) {
            text[i] = '!';
            CHECK(arena_intern(&arena, text, length) != plain);
            text[i] = '~';
        }
    }
    arena_destroy(&arena);
}

TEST(symbols_survive_the_growth_of_the_table) {
    size_t before = symbol_count();
    Arena arena = {0};
    const Symbol *first = arena_intern(&arena, "first", 5);
    for (int i = 0; i < 40000; i++) {
        char text[16];
        arena_intern(&arena, text, snprintf(text, sizeof text, "#%d", i));
    }
    CHECK(arena_intern(&arena, "first", 5) == first);
    CHECK_EQUAL(symbol_count(), before + 40001);
    arena_destroy(&arena);
    CHECK_EQUAL(symbol_count(), before);
}

static void count_cleanup(void *count) {
    ++*(int *)count;
}

TEST(an_arena_hands_out_zeroed_memory_and_takes_over_another) {
    size_t before = metaspace_size();
    Arena arena = {0}, other = {0};
    for (size_t size = 1; size < 100000; size = size * 3 / 2 + 1) {
        char *memory = arena_allocate(size % 2 ? &arena : &other, size);
        CHECK((uintptr_t)memory % 8 == 0 && memory[0] == 0 && memory[size - 1] == 0);
        memset(memory, 0xff, size);
    }
    int cleanups = 0;
    CHECK(arena_on_destroy(&arena, count_cleanup, &cleanups) &&
          arena_on_destroy(&other, count_cleanup, &cleanups));
    arena_merge(&arena, &other);
    CHECK_EQUAL(metaspace_size(), before + arena.size);
    arena_destroy(&arena);
    CHECK_EQUAL(cleanups, 2);
    CHECK_EQUAL(metaspace_size(), before);
}

TEST(descriptors_may_name_classes_with_parentheses) {
    const char *descriptor = "(J[DLodd)V;[[Lb;)[I";
    CHECK_EQUAL(descriptor_argument_slots(descriptor), 5);
    CHECK_STRING(descriptor_result(descriptor), "[I");
    CHECK_EQUAL(descriptor_return_type(descriptor), TYPE_REFERENCE);
    CHECK_EQUAL(descriptor_return_type("()Z"), TYPE_BOOLEAN);
}

TEST(short_and_wide_instructions_take_their_general_form) {
    Bytecode it;
    CHECK(bytecode_decode(BYTES(JVM_OPC_dstore_3), 0, &it) && it.opcode == JVM_OPC_dstore && it.index == 3);
    CHECK(bytecode_decode(BYTES(JVM_OPC_iconst_m1), 0, &it) && it.opcode == JVM_OPC_sipush && it.value == -1);
    CHECK(bytecode_decode(BYTES(JVM_OPC_wide, JVM_OPC_iinc, 1, 2, 0xff, 0xfe), 0, &it) &&
          it.opcode == JVM_OPC_iinc && it.index == 258 && it.value == -2 && it.length == 6);
    CHECK(bytecode_decode(BYTES(0, JVM_OPC_goto_w, 0xff, 0xff, 0xff, 0xff), 1, &it) &&
          it.opcode == JVM_OPC_goto && it.target == 0);
}

TEST(a_switch_is_aligned_to_the_start_of_the_code) {
    Bytes code =
        BYTES(0, JVM_OPC_tableswitch, 0, 0, 0, 0, 0, 30, 0, 0, 0, 7, 0, 0, 0, 8, 0, 0, 0, 40, 0, 0, 0, 50);
    Bytecode it;
    CHECK(bytecode_decode(code, 1, &it) && it.length == 23 && it.value == 2 && it.target == 31);
    CHECK_EQUAL(bytecode_switch_case(code, 1, 1).match, 8);
    CHECK_EQUAL(bytecode_switch_case(code, 1, 1).target, 51);
    while (--code.length > 0)
        CHECK(!bytecode_decode(code, 1, &it));
}

TEST(unknown_and_cut_instructions_are_not_decoded) {
    Bytecode it;
    CHECK(!bytecode_decode(BYTES(JVM_OPC_MAX + 1), 0, &it));
    CHECK(!bytecode_decode(BYTES(JVM_OPC_sipush, 1), 0, &it));
    CHECK(!bytecode_decode(BYTES(JVM_OPC_wide, JVM_OPC_iadd, 0, 0), 0, &it));
    CHECK(!bytecode_decode(BYTES(JVM_OPC_lookupswitch, 0, 0, 0, 0, 0, 0, 0, 0x7f, 0xff, 0xff, 0xff), 0, &it));
}

TEST(names_are_written_as_in_java) {
    Arena arena = {0};
    Class hidden = {.name = arena_intern(&arena, "a/B+C+0x1", 9), .is_hidden = true};
    Class array = {.name = arena_intern(&arena, "[La/B+C+0x1;", 12), .component = &hidden};
    Method method = {.holder = &hidden,
                     .name = arena_intern(&arena, "m", 1),
                     .descriptor = arena_intern(&arena, "([[JLa/D;)V", 11)};
    CHECK_STRING(names_class(&array).text, "[La.B+C/0x1;");
    CHECK_STRING(names_method(&method).text, "void a.B+C/0x1.m(long[][], a.D)");
    arena_destroy(&arena);
}

TEST(line_numbers_come_in_any_order) {
    REQUIRE(attributes_intern_names());
    Constant entries[] = {{0}, {.utf8 = symbol_from("LineNumberTable")}};
    Class class = {.pool.entries = entries};
    Bytes code = BYTES(JVM_OPC_return, 0, 0, 0, 2,                        // no handlers, and two tables
                       0, 1, 0, 0, 0, 10, 0, 2, 0, 9, 0, 30, 0, 2, 0, 10, //
                       0, 1, 0, 0, 0, 6, 0, 1, 0, 5, 0, 20);
    Method method = {.holder = &class, .code = {code.data, 1}};
    CHECK_EQUAL(method_line_number(&method, 1), LINE_UNKNOWN);
    CHECK_EQUAL(method_line_number(&method, 2), 10);
    CHECK_EQUAL(method_line_number(&method, 8), 20);
    CHECK_EQUAL(method_line_number(&method, 99), 30);
    symbol_release(entries[1].utf8);
}
