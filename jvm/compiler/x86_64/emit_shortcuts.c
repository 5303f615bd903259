// Machine code in place of the calls that compare short strings and clone short arrays. It reads whole words,
// but never beyond an array's padding.
#include "jvm/compiler/x86_64/generator.h"
#include "jvm/heap/barrier.h"

enum { WORD = sizeof(uint64_t) };
enum { LONGEST = 128, LONGEST_CLONE = 16 }; // bytes and elements; beyond them, C's vectors are quicker

static Place bytes_at(Register array, Register index, int32_t offset) {
    return memory_indexed(index, array, REF_SHIFT, offset);
}

static void emit_null_tests(Assembler *assembler, const Shortcut *shortcut) {
    for (unsigned i = 0; i < 2; i++) {
        assemble(assembler, X86_TEST, shortcut->inputs[i], in_register(shortcut->inputs[i]));
        assemble_jump(assembler, IF_EQUAL, shortcut->general);
    }
}

static void emit_word_comparison(Assembler *assembler, const Shortcut *shortcut, Register offset,
                                 int32_t more, CodeLabel differs) {
    assemble(assembler, X86_LOAD | WIDE, RAX, bytes_at(shortcut->inputs[0], offset, more));
    assemble(assembler, X86_XOR | WIDE, RAX, bytes_at(shortcut->inputs[1], offset, more));
    assemble(assembler, X86_SHIFT_BY_CL | WIDE, VARIANT_SHL, in_register(RAX));
    assemble(assembler, X86_TEST | WIDE, RAX, in_register(RAX)); // the flags of such a shift are slow to come
    assemble_jump(assembler, IF_NOT_EQUAL, differs);
}

// StringLatin1.equals(byte[] first, byte[] second). The first word holds the length and four bytes, and the
// others are counted from the end. Where there are fewer than four bytes, rcx shifts out the padding.
static void emit_equals(Assembler *assembler, const Shortcut *shortcut) {
    enum { IN_FIRST_WORD = WORD - sizeof(int32_t) };
    Register rest = shortcut->result; // of the bytes, those beyond the first word
    CodeLabel next = assembler_new_label(assembler), decided = assembler_new_label(assembler);
    emit_null_tests(assembler, shortcut);
    assemble(assembler, X86_LOAD, rest, in_object(shortcut->inputs[0], ARRAY_LENGTH_OFFSET));
    assemble_constant(assembler, RCX, 0);
    assemble_arithmetic(assembler, X86_SUB, in_register(rest), IN_FIRST_WORD);
    assemble(assembler, X86_CMOV + IF_BELOW, RCX, in_register(rest));
    assemble(assembler, X86_SUB, rest, in_register(RCX));
    assemble_with(assembler, X86_IMUL_NUMBER, RCX, in_register(RCX), -8, sizeof(int32_t));
    emit_word_comparison(assembler, shortcut, NO_REGISTER, ARRAY_LENGTH_OFFSET, decided);
    assemble_arithmetic(assembler, X86_CMP, in_register(rest), LONGEST);
    assemble_jump(assembler, IF_ABOVE, shortcut->general);
    assembler_bind(assembler, next);
    emit_word_comparison(assembler, shortcut, rest, ARRAY_LENGTH_OFFSET, decided);
    assemble_arithmetic(assembler, X86_SUB, in_register(rest), WORD);
    assemble_jump(assembler, IF_GREATER, next);
    assemble(assembler, X86_CMP, RAX, in_register(RAX));
    assembler_bind(assembler, decided);
    assemble(assembler, X86_SET + IF_EQUAL, 0, in_register(RAX));
    assemble(assembler, X86_MOVZX_BYTE, shortcut->result, in_register(RAX));
}

// Leaves the lesser of the two lengths in rcx.
static void emit_common_length(Assembler *assembler, const Shortcut *shortcut) {
    assemble(assembler, X86_LOAD, RCX, in_register(shortcut->inputs[2]));
    assemble(assembler, X86_CMP, RCX, in_register(shortcut->inputs[3]));
    assemble(assembler, X86_CMOV + IF_GREATER, RCX, in_register(shortcut->inputs[3]));
    for (unsigned i = 0; i < 2; i++) {
        assemble(assembler, X86_CMP, RCX, in_object(shortcut->inputs[i], ARRAY_LENGTH_OFFSET));
        assemble_jump(assembler, IF_ABOVE, shortcut->general);
    }
}

// StringLatin1.compareTo(byte[] first, byte[] second, int first_length, int second_length), four bytes at a
// time. Only a long common beginning takes the general call.
static void emit_comparison(Assembler *assembler, const Shortcut *shortcut) {
    Register first = shortcut->inputs[0], second = shortcut->inputs[1], index = shortcut->result;
    int32_t base = (int32_t)array_base_offset(1);
    CodeLabel next = assembler_new_label(assembler), differs = assembler_new_label(assembler);
    CodeLabel tie = assembler_new_label(assembler);
    emit_null_tests(assembler, shortcut);
    emit_common_length(assembler, shortcut);
    assemble_constant(assembler, index, 0);
    assembler_bind(assembler, next);
    assemble(assembler, X86_LOAD, RAX, bytes_at(first, index, base));
    assemble(assembler, X86_XOR, RAX, bytes_at(second, index, base));
    assemble_jump(assembler, IF_NOT_EQUAL, differs);
    assemble_arithmetic(assembler, X86_ADD, in_register(index), sizeof(uint32_t));
    assemble_arithmetic(assembler, X86_CMP, in_register(index), LONGEST / 4);
    assemble_jump(assembler, IF_EQUAL, shortcut->general);
    assemble(assembler, X86_CMP, index, in_register(RCX));
    assemble_jump(assembler, IF_BELOW, next);
    assembler_bind(assembler, tie);
    assemble(assembler, X86_LOAD, shortcut->result, in_register(shortcut->inputs[2]));
    assemble(assembler, X86_SUB, shortcut->result, in_register(shortcut->inputs[3]));
    assemble_jump(assembler, ALWAYS, shortcut->done);
    assembler_bind(assembler, differs);
    assemble(assembler, X86_BSF, RAX, in_register(RAX));
    assemble_with(assembler, X86_SHIFT_BY_NUMBER, VARIANT_SHR, in_register(RAX), 3, 1);
    assemble(assembler, X86_ADD, index, in_register(RAX));
    assemble(assembler, X86_CMP, index, in_register(RCX));
    assemble_jump(assembler, IF_ABOVE_EQUAL, tie);
    assemble(assembler, X86_MOVZX_BYTE, RAX, bytes_at(second, index, base));
    assemble(assembler, X86_MOVZX_BYTE, shortcut->result, bytes_at(first, index, base));
    assemble(assembler, X86_SUB, shortcut->result, in_register(RAX));
}

// Leaves the offset of the array's last word in rax. References that may need healing take the general call.
static void emit_size_of_clone(Assembler *assembler, const Shortcut *shortcut) {
    _Static_assert(LAYOUT_REFERENCE_ARRAY + 1 == LAYOUT_PRIMITIVE_ARRAY, "one comparison finds both");
    Layout first = barrier_kind & BARRIER_LOAD ? LAYOUT_PRIMITIVE_ARRAY : LAYOUT_REFERENCE_ARRAY;
    Register original = shortcut->inputs[0], class = shortcut->result;
    assemble(assembler, X86_LOAD, class, in_object(original, offsetof(Object, class)));
    assemble(assembler, X86_MOVZX_BYTE, RAX, memory_at(class, offsetof(Class, layout)));
    assemble_arithmetic(assembler, X86_SUB, in_register(RAX), first);
    assemble_arithmetic(assembler, X86_CMP, in_register(RAX), LAYOUT_PRIMITIVE_ARRAY - first);
    assemble_jump(assembler, IF_ABOVE, shortcut->general);
    assemble(assembler, X86_LOAD, RAX, in_object(original, ARRAY_LENGTH_OFFSET));
    assemble_arithmetic(assembler, X86_CMP, in_register(RAX), LONGEST_CLONE);
    assemble_jump(assembler, IF_ABOVE, shortcut->general);
    assemble(assembler, X86_MOVZX_BYTE, RCX, memory_at(class, offsetof(Class, element_shift)));
    assemble(assembler, X86_SHIFT_BY_CL, VARIANT_SHL, in_register(RAX));
    assemble(assembler, X86_ADD, RAX, memory_at(class, offsetof(Class, instance_size)));
    assemble_arithmetic(assembler, X86_SUB, in_register(RAX), 1);
    assemble_arithmetic(assembler, X86_AND, in_register(RAX), -WORD);
}

// Object.clone. A copy in the allocation buffer needs no barrier.
static void emit_clone(Assembler *assembler, const Shortcut *shortcut) {
    Register original = shortcut->inputs[0], copy = shortcut->result;
    CodeLabel next = assembler_new_label(assembler);
    emit_size_of_clone(assembler, shortcut);
    assemble_move(assembler, in_register(copy), TLAB_FIELD(top));
    assemble(assembler, X86_LEA | WIDE, RCX, memory_indexed(copy, RAX, 0, WORD));
    assemble(assembler, X86_CMP | WIDE, RCX, TLAB_FIELD(end));
    assemble_jump(assembler, IF_ABOVE, shortcut->general);
    assemble_move(assembler, TLAB_FIELD(top), in_register(RCX));
    assemble(assembler, X86_LOAD, RCX, in_object(original, offsetof(Object, class)));
    assemble_move(assembler, memory_at(copy, 0), in_register(RCX));
    assembler_bind(assembler, next);
    assemble_move(assembler, in_register(RCX), memory_indexed(RAX, original, REF_SHIFT, 0));
    assemble_move(assembler, memory_indexed(copy, RAX, 0, 0), in_register(RCX));
    assemble_arithmetic(assembler, X86_SUB, in_register(RAX), WORD);
    assemble_jump(assembler, IF_NOT_EQUAL, next);
    assemble_with(assembler, X86_SHIFT_BY_NUMBER | WIDE, VARIANT_SHR, in_register(copy), REF_SHIFT, 1);
}

ShortcutEmitter *shortcut_for(const Method *method) {
    static const struct {
        const char *holder, *name;
        ShortcutEmitter *emit;
    } shortcuts[] = {
        {"java/lang/StringLatin1", "equals", emit_equals},
        {"java/lang/StringLatin1", "compareTo", emit_comparison},
        {"java/lang/Object", "clone", emit_clone},
    };
    for (size_t i = 0; i < COUNT_OF(shortcuts); i++)
        if (symbol_equals(method->name, shortcuts[i].name) &&
            symbol_equals(method->holder->name, shortcuts[i].holder))
            return shortcuts[i].emit;
    return NULL;
}
