// Checks the compiler's instruction encoder against Zydis, by the text to which that disassembles its bytes.
#include <Zydis/Zydis.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "jvm/compiler/x86_64/assembler.h"
#include "tests/unit/test.h"

enum { TEXT_SIZE = 128, TRIALS = 600, REGISTER_COUNT = 16, CODE_SIZE = 16 * KIB };

typedef struct {
    char text[TEXT_SIZE];
} Text;

// In `operands`, R is the register, P the place, M a place in memory, V the extra operand of VEX and I the
// immediate. A size follows: b, w, d and q for integers, z for d or q as WIDE says, x and y for vectors, and
// s and t for a vector register or 4 and 8 bytes of memory.
typedef struct {
    unsigned encoding;
    const char *mnemonic, *operands;
    Variant variant;
} Form;

#define SCALAR(encoding, name)                         \
    {(encoding) | PREFIX_F3, name "ss", "Rx Ps", 0}, { \
        (encoding) | PREFIX_F2, name "sd", "Rx Pt", 0  \
    }

// clang-format off
static const Form forms[] = {
    {X86_ADD, "add", "Rz Pz", 0}, {X86_OR, "or", "Rz Pz", 0}, {X86_AND, "and", "Rz Pz", 0},
    {X86_SUB, "sub", "Rz Pz", 0}, {X86_XOR, "xor", "Rz Pz", 0}, {X86_CMP, "cmp", "Rz Pz", 0},
    {X86_OR_BYTE, "or", "Rb Pb", 0}, {X86_TEST, "test", "Pz Rz", 0},
    {X86_LOAD, "mov", "Rz Pz", 0}, {X86_LEA, "lea", "Rz Mz", 0}, {X86_STORE, "mov", "Pz Rz", 0},
    {X86_STORE_BYTE, "mov", "Pb Rb", 0}, {X86_STORE_SHORT, "mov", "Pw Rw", 0},
    {X86_MOVSXD, "movsxd", "Rq Pd", 0}, {X86_IMUL, "imul", "Rz Pz", 0},
    {X86_MOVZX_BYTE, "movzx", "Rz Pb", 0}, {X86_MOVZX_SHORT, "movzx", "Rz Pw", 0},
    {X86_MOVSX_BYTE, "movsx", "Rz Pb", 0}, {X86_MOVSX_SHORT, "movsx", "Rz Pw", 0},
    {X86_CMOV + IF_LESS, "cmovl", "Rz Pz", 0}, {X86_SET + IF_ABOVE, "setnbe", "Pb", 0},
    {X86_LOCK_CMPXCHG, "lock cmpxchg", "Mz Rz", 0}, {X86_LOCK_XADD, "lock xadd", "Mz Rz", 0},
    {X86_XCHG, "xchg", "Mz Rz", 0},
    {X86_BSF, "bsf", "Rz Pz", 0}, {X86_BSR, "bsr", "Rz Pz", 0}, {X86_POPCNT, "popcnt", "Rz Pz", 0},
    {X86_SSE_ROUND, "roundsd", "Rx Pt Ib", 0},
    SCALAR(X86_SSE_LOAD, "mov"), SCALAR(X86_SSE_SQRT, "sqrt"), SCALAR(X86_SSE_ADD, "add"),
    SCALAR(X86_SSE_MUL, "mul"), SCALAR(X86_SSE_SUB, "sub"), SCALAR(X86_SSE_DIV, "div"),
    SCALAR(X86_SSE_MIN, "min"), SCALAR(X86_SSE_MAX, "max"),
    {X86_SSE_STORE | PREFIX_F3, "movss", "Ps Rx", 0}, {X86_SSE_STORE | PREFIX_F2, "movsd", "Pt Rx", 0},
    {X86_SSE_FROM_INTEGER | PREFIX_F3, "cvtsi2ss", "Rx Pz", 0},
    {X86_SSE_FROM_INTEGER | PREFIX_F2, "cvtsi2sd", "Rx Pz", 0},
    {X86_SSE_TRUNCATE | PREFIX_F3, "cvttss2si", "Rz Ps", 0},
    {X86_SSE_TRUNCATE | PREFIX_F2, "cvttsd2si", "Rz Pt", 0},
    {X86_SSE_CONVERT | PREFIX_F3, "cvtss2sd", "Rx Ps", 0}, {X86_SSE_CONVERT | PREFIX_F2, "cvtsd2ss", "Rx Pt", 0},
    {X86_UCOMISS, "ucomiss", "Rx Ps", 0}, {X86_UCOMISD, "ucomisd", "Rx Pt", 0},
    {X86_MOVAPS, "movaps", "Rx Px", 0}, {X86_XORPS, "xorps", "Rx Px", 0},
    {X86_ANDNPS, "andnps", "Rx Px", 0}, {X86_SSE_COMPARE | PREFIX_F2, "cmpsd", "Rx Pt Ib", 0},
    {X86_ANDPS, "andps", "Rx Px", 0}, {X86_ORPS, "orps", "Rx Px", 0},
    {X86_MOVD_TO_VECTOR, "movd", "Rx Pd", 0}, {X86_MOVD_TO_VECTOR | WIDE, "movq", "Rx Pq", 0},
    {X86_MOVD_FROM_VECTOR, "movd", "Pd Rx", 0}, {X86_MOVD_FROM_VECTOR | WIDE, "movq", "Pq Rx", 0},
    {0x40 | ESCAPED_38 | PREFIX_66, "pmulld", "Rx Px", 0},
    {X86_UNARY, "test", "Pz Id", VARIANT_TEST}, {X86_UNARY, "neg", "Pz", VARIANT_NEG},
    {X86_UNARY, "imul", "Pz", VARIANT_MUL_WIDE}, {X86_UNARY, "idiv", "Pz", VARIANT_IDIV},
    {X86_SHIFT_BY_CL, "rol", "Pz cl", VARIANT_ROL}, {X86_SHIFT_BY_CL, "shl", "Pz cl", VARIANT_SHL},
    {X86_SHIFT_BY_NUMBER, "shr", "Pz Ib", VARIANT_SHR}, {X86_SHIFT_BY_NUMBER, "sar", "Pz Ib", VARIANT_SAR},
    {X86_INDIRECT, "call", "Pq", VARIANT_CALL}, {X86_INDIRECT, "jmp", "Pq", VARIANT_JUMP},
    {X86_INDIRECT, "push", "Pq", VARIANT_PUSH},
    {X86_STORE_NUMBER, "mov", "Pz Id", 0}, {X86_STORE_NUMBER | PREFIX_66, "mov", "Pw Iw", 0},
    {X86_STORE_NUMBER_BYTE, "mov", "Mb Ib", 0},
    {X86_BIT_BY_NUMBER, "bts", "Pz Ib", VARIANT_BTS}, {X86_IMUL_NUMBER, "imul", "Rz Pz Id", 0},
};

// Every prefix and every map.
static const Form vex_forms[] = {
    {X86_XORPS, "vxorps", "Ry Vy Py", 0}, {X86_SSE_ADD | PREFIX_66, "vaddpd", "Ry Vy Py", 0},
    {X86_SSE_LOAD, "vmovups", "Ry Py", 0}, {X86_SSE_STORE, "vmovups", "Py Ry", 0},
    {0x6f | ESCAPED | PREFIX_F3, "vmovdqu", "Ry Py", 0}, {0x7c | ESCAPED | PREFIX_F2, "vhaddps", "Ry Vy Py", 0},
    {0x40 | ESCAPED_38 | PREFIX_66, "vpmulld", "Ry Vy Py", 0},
    {0x58 | ESCAPED_38 | PREFIX_66, "vpbroadcastd", "Ry Ps", 0},
    {0x39 | ESCAPED_3A | PREFIX_66, "vextracti128", "Px Ry Ib", 0},
    {X86_SSE_SUB | PREFIX_F3, "vsubss", "Rx Vx Ps", 0}, {X86_SSE_DIV | PREFIX_F2, "vdivsd", "Rx Vx Pt", 0},
    {X86_FMADD_213, "vfmadd213ss", "Rx Vx Ps", 0}, {X86_FMADD_231 | WIDE, "vfmadd231sd", "Rx Vx Pt", 0},
    {X86_ANDN, "andn", "Rz Vz Pz", 0}, {X86_RORX, "rorx", "Rz Pz Ib", 0},
    {X86_SHLX, "shlx", "Rz Pz Vz", 0}, {X86_SHRX, "shrx", "Rz Pz Vz", 0}, {X86_SARX, "sarx", "Rz Pz Vz", 0},
};
// clang-format on

static Assembler assembler;
static uint8_t code[CODE_SIZE];
static unsigned seed;

static unsigned random_below(unsigned limit) {
    return (unsigned)rand_r(&seed) % limit;
}

// Often at the edge of a signed byte.
static int32_t random_number(void) {
    static const int32_t edges[] = {0,         1,        -1, INT8_MAX, INT8_MAX + 1, INT8_MIN, INT8_MIN - 1,
                                    INT32_MAX, INT32_MIN};
    return random_below(4) ? edges[random_below(COUNT_OF(edges))] : (int32_t)((unsigned)rand_r(&seed) * 3);
}

static Place random_memory(void) {
    Register base = random_below(5) ? random_below(REGISTER_COUNT) : NO_REGISTER;
    Register index = random_below(2) ? random_below(REGISTER_COUNT) : RSP; // which cannot be one
    Place place = index == RSP ? memory_at(base, random_number())
                               : memory_indexed(base, index, random_below(4), random_number());
    place.is_per_core = random_below(8) == 0;
    return place;
}

static Place random_place(void) {
    return random_below(3) ? random_memory() : in_register(random_below(REGISTER_COUNT));
}

PRINTF_LIKE(1) static Text text_of(const char *format, ...) {
    Text result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static const char *register_name(unsigned reg, char size) {
    static const ZydisRegister firsts[] = {
        ['b'] = ZYDIS_REGISTER_AL,   ['w'] = ZYDIS_REGISTER_AX,   ['d'] = ZYDIS_REGISTER_EAX,
        ['q'] = ZYDIS_REGISTER_RAX,  ['s'] = ZYDIS_REGISTER_XMM0, ['t'] = ZYDIS_REGISTER_XMM0,
        ['x'] = ZYDIS_REGISTER_XMM0, ['y'] = ZYDIS_REGISTER_YMM0};
    unsigned number = reg % REGISTER_COUNT;
    return ZydisRegisterGetString(firsts[(int)size] + number +
                                  (size == 'b' && number >= RSP ? 4 : 0)); // past ah to bh
}

static unsigned bits_of(char size) {
    static const unsigned bits[] = {
        ['b'] = 8, ['w'] = 16, ['d'] = 32, ['q'] = 64, ['s'] = 32, ['t'] = 64, ['x'] = 128, ['y'] = 256};
    return bits[(int)size];
}

static Text memory_text(unsigned bits, bool is_per_core, const char *base, const char *index, unsigned scale,
                        int64_t displacement) {
    return text_of("%u%s[%s+%s*%u%+ld]", bits, is_per_core ? "gs" : "", base, index, scale, displacement);
}

static Text place_text(Place place, char size) {
    if (!place.is_memory)
        return text_of("%s", register_name(place.base, size));
    bool has_index = place.index != NO_REGISTER;
    return memory_text(bits_of(size), place.is_per_core,
                       place.base == NO_REGISTER ? "none" : register_name(place.base, 'q'),
                       has_index ? register_name(place.index, 'q') : "none",
                       has_index ? 1U << place.scale : 0, place.displacement);
}

// A jump's target, or an address relative to the instruction, is given as an offset in `code`.
static Text operand_text(const ZydisDisassembledInstruction *decoded, const ZydisDecodedOperand *operand) {
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return text_of("%s", ZydisRegisterGetString(operand->reg.value));
    bool is_immediate = operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    if (is_immediate ? operand->imm.is_relative : operand->mem.base == ZYDIS_REGISTER_RIP) {
        ZyanU64 target = 0;
        ZydisCalcAbsoluteAddress(&decoded->info, operand, decoded->runtime_address, &target);
        return text_of("@%ld", (int64_t)target);
    }
    if (is_immediate)
        return text_of("%ld", operand->imm.value.s);
    bool is_address = operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN;
    return memory_text(is_address ? decoded->info.operand_width : operand->size,
                       operand->mem.segment == ZYDIS_REGISTER_GS, ZydisRegisterGetString(operand->mem.base),
                       ZydisRegisterGetString(operand->mem.index), operand->mem.scale,
                       operand->mem.disp.value);
}

// Moves `*offset` past the instruction.
static Text disassemble(uint32_t *offset) {
    ZydisDisassembledInstruction decoded;
    if (ZYAN_FAILED(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, *offset, code + *offset,
                                          sizeof code - *offset, &decoded))) {
        ++*offset;
        return text_of("invalid");
    }
    *offset += decoded.info.length;
    Text text = text_of("%s%s", decoded.info.attributes & ZYDIS_ATTRIB_HAS_LOCK ? "lock " : "",
                        ZydisMnemonicGetString(decoded.info.mnemonic));
    for (unsigned i = 0; i < decoded.info.operand_count_visible; i++)
        text = text_of("%s %s", text.text, operand_text(&decoded, &decoded.operands[i]).text);
    return text;
}

static uint32_t take_code(void) {
    uint32_t size = assembler_lay_out(&assembler);
    assembler_copy_to(&assembler, code);
    assembler = (Assembler){.scratch = assembler.scratch};
    return size;
}

// All that has been assembled must be this one instruction.
static bool expect(Text wanted) {
    uint32_t size = take_code(), offset = 0;
    return CHECK_STRING(disassemble(&offset).text, wanted.text) && CHECK_EQUAL(offset, size);
}

// Defines a test whose body has `assembler`, and a seed of its own.
#define ASSEMBLER_TEST(name)                                               \
    static void name(UNUSED void *argument);                               \
    TEST(name) {                                                           \
        Scratch scratch = {0};                                             \
        assembler = (Assembler){.scratch = &scratch};                      \
        seed = 1;                                                          \
        CHECK_EQUAL(scratch_run(&scratch, name, NULL), SCRATCH_SUCCEEDED); \
    }                                                                      \
    static void name(UNUSED void *argument)

static bool try_form(const Form *form, bool is_vex) {
    bool is_wide = strchr(form->operands, 'z') && random_below(2);
    unsigned first = strstr(form->operands, "Rx") || is_vex ? XMM0 : RAX;
    unsigned reg = strchr(form->operands, 'R') ? first + random_below(REGISTER_COUNT) : form->variant;
    Register source = strchr(form->operands, 'V') ? XMM0 + random_below(REGISTER_COUNT) : NO_REGISTER;
    Place place = strchr(form->operands, 'M') ? random_memory() : random_place();
    place.is_per_core &= form->encoding != X86_LEA && !is_vex;
    if (is_vex)
        assemble_vex(&assembler,
                     form->encoding | (is_wide ? WIDE : 0) | (strchr(form->operands, 'y') ? VEX_256 : 0), reg,
                     source, place);
    else
        assemble(&assembler, form->encoding | (is_wide ? WIDE : 0), reg, place);
    Text wanted = text_of("%s", form->mnemonic);
    for (size_t i = 0; i < strlen(form->operands); i += sizeof "Rz") {
        char kind = form->operands[i], size = form->operands[i + 1];
        if (size == 'z')
            size = is_wide ? 'q' : 'd';
        unsigned number = kind == 'I' ? random_below(1U << (bits_of(size) - 1)) : 0;
        if (kind == 'I')
            assemble_number(&assembler, number, bits_of(size) / 8);
        Text operand = kind == 'I'   ? text_of("%u", number)
                       : kind == 'c' ? text_of("cl")
                                     : place_text(kind == 'R'   ? in_register(reg)
                                                  : kind == 'V' ? in_register(source)
                                                                : place,
                                                  size);
        wanted = text_of("%s %s", wanted.text, operand.text);
    }
    return expect(wanted);
}

static void try_forms(const Form *table, size_t count, bool is_vex) {
    for (const Form *form = table; form < table + count; form++)
        for (unsigned trial = 0; trial < TRIALS && try_form(form, is_vex); trial++)
            continue;
}

ASSEMBLER_TEST(every_encoding_with_any_registers_and_addresses) {
    try_forms(forms, COUNT_OF(forms), false);
}

ASSEMBLER_TEST(vex_forms_with_any_registers_and_addresses) {
    try_forms(vex_forms, COUNT_OF(vex_forms), true);
}

ASSEMBLER_TEST(arithmetic_with_short_and_long_numbers) {
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        const Form *form = &forms[random_below(6)]; // X86_ADD to X86_CMP
        Place place = random_place();
        int32_t number = random_number();
        bool is_wide = random_below(2),
             is_locked = place.is_memory && form->encoding != X86_CMP && random_below(2);
        assemble_arithmetic(&assembler, form->encoding | (is_wide ? WIDE : 0) | (is_locked ? LOCKED : 0),
                            place, number);
        REQUIRE(expect(text_of("%s%s %s %d", is_locked ? "lock " : "", form->mnemonic,
                               place_text(place, is_wide ? 'q' : 'd').text, number)));
    }
}

ASSEMBLER_TEST(constants_and_short_forms) {
    for (Register reg = RAX; reg <= R15; reg++) {
        static const int64_t constants[] = {0,  INT32_MAX, UINT32_MAX,     UINT32_MAX + 1L,
                                            -1, INT32_MIN, INT32_MIN - 1L, INT64_MIN};
        for (const int64_t *bits = constants; bits < constants + COUNT_OF(constants); bits++) {
            bool is_narrow = (uint64_t)*bits <= UINT32_MAX;
            assemble_constant(&assembler, reg, (uint64_t)*bits);
            expect(text_of("mov %s %ld", register_name(reg, is_narrow ? 'd' : 'q'),
                           is_narrow ? (int32_t)*bits : *bits));
        }
        assemble_short_form(&assembler, X86_PUSH, reg);
        expect(text_of("push %s", register_name(reg, 'q')));
        assemble_short_form(&assembler, X86_POP, reg);
        expect(text_of("pop %s", register_name(reg, 'q')));
        assemble_short_form(&assembler, X86_BSWAP, reg);
        expect(text_of("bswap %s", register_name(reg, 'd')));
        assemble_short_form(&assembler, X86_BSWAP | WIDE, reg);
        expect(text_of("bswap %s", register_name(reg, 'q')));
    }
}

ASSEMBLER_TEST(instructions_without_operands) {
    static const struct {
        int64_t bytes;
        unsigned size;
        const char *mnemonic;
    } rows[] = {{X86_CDQ, 1, "cdq"},
                {X86_REX_W | X86_CDQ << 8, 2, "cqo"},
                {X86_RET, 1, "ret"},
                {X86_STC, 1, "stc"},
                {X86_VZEROUPPER, 3, "vzeroupper"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assemble_number(&assembler, rows[i].bytes, rows[i].size);
        expect(text_of("%s", rows[i].mnemonic));
    }
}

static Text whole_register(Register reg) {
    return place_text(in_register(reg), is_vector_register(reg) ? 'x' : 'q');
}

ASSEMBLER_TEST(moves_between_all_places) {
    for (Register to = RAX; to <= XMM15; to++) {
        Place memory = random_memory();
        const char *mnemonic = is_vector_register(to) ? "movsd" : "mov";
        assemble_move(&assembler, in_register(to), memory);
        expect(text_of("%s %s %s", mnemonic, whole_register(to).text, place_text(memory, 'q').text));
        assemble_move(&assembler, memory, in_register(to));
        expect(text_of("%s %s %s", mnemonic, place_text(memory, 'q').text, whole_register(to).text));
        for (Register from = RAX; from <= XMM15; from++) {
            static const char *const by_vector_count[] = {"mov", "movq", "movaps"};
            assemble_move(&assembler, in_register(to), in_register(from));
            if (from == to)
                CHECK_EQUAL(take_code(), 0);
            else
                expect(text_of("%s %s %s", by_vector_count[is_vector_register(to) + is_vector_register(from)],
                               whole_register(to).text, whole_register(from).text));
        }
    }
}

ASSEMBLER_TEST(padding_is_made_of_no_operations) {
    for (unsigned start = 1; start <= 32; start++) {
        for (unsigned i = 0; i < start; i++)
            assemble_number(&assembler, X86_RET, 1);
        assemble_alignment(&assembler, 32);
        CHECK_EQUAL(take_code(), 32);
        uint32_t offset = start;
        while (offset < 32)
            CHECK(strncmp(disassemble(&offset).text, "nop", 3) == 0);
        CHECK_EQUAL(offset, 32);
    }
}

// Forwards and backwards, within and between sections, and at all distances around the reach of one byte.
ASSEMBLER_TEST(jumps_reach_their_labels) {
    static const char *const mnemonics[] = {
        [IF_OVERFLOW] = "jo",   [IF_BELOW] = "jb",        [IF_ABOVE_EQUAL] = "jnb",   [IF_EQUAL] = "jz",
        [IF_NOT_EQUAL] = "jnz", [IF_BELOW_EQUAL] = "jbe", [IF_ABOVE] = "jnbe",        [IF_SIGN] = "js",
        [IF_PARITY] = "jp",     [IF_LESS] = "jl",         [IF_GREATER_EQUAL] = "jnl", [IF_LESS_EQUAL] = "jle",
        [IF_GREATER] = "jnle",  [ALWAYS] = "jmp",         [IF_OVERFLOW ^ 1] = "jno",  [IF_SIGN ^ 1] = "jns",
        [IF_PARITY ^ 1] = "jnp"};
    for (unsigned trial = 0; trial < 8 * TRIALS; trial++) {
        CodeLabel label = assembler_new_label(&assembler);
        CodePosition target = {0}, jump = {0}, load = {0};
        Flags flags = random_below(COUNT_OF(mnemonics));
        Register reg = random_below(REGISTER_COUNT);
        for (unsigned step = 0; step < 2; step++) {
            assembler.section = random_below(2) ? SECTION_HOT : random_below(SECTION_COUNT);
            for (unsigned gap = random_below(2) * 120 + random_below(12); gap > 0; gap--)
                assemble_number(&assembler, X86_RET, 1);
            if (step == trial % 2) {
                target = assembler_position(&assembler);
                assembler_bind(&assembler, label);
            } else {
                jump = assembler_position(&assembler);
                assemble_jump(&assembler, flags, label);
                load = assembler_position(&assembler);
                assemble(&assembler, X86_LEA | WIDE, reg, memory_at_label(label));
            }
        }
        assembler_lay_out(&assembler);
        uint32_t wanted = assembler_offset(&assembler, target), offset = assembler_offset(&assembler, jump),
                 after = assembler_offset(&assembler, load);
        uint32_t start = offset;
        take_code();
        REQUIRE(CHECK_STRING(disassemble(&offset).text, text_of("%s @%u", mnemonics[flags], wanted).text));
        REQUIRE(offset == after);
        REQUIRE((after - start == 2) == fits_8_bits((int64_t)wanted - after));
        REQUIRE(CHECK_STRING(disassemble(&offset).text,
                             text_of("lea %s @%u", register_name(reg, 'q'), wanted).text));
    }
}

ASSEMBLER_TEST(constants_are_shared_and_lie_behind_the_code) {
    assemble_with(&assembler, X86_SSE_COMPARE | PREFIX_F2, XMM0, assembler_constant(&assembler, -7), 1, 1);
    assemble(&assembler, X86_ADD | WIDE, RAX, assembler_constant(&assembler, INT64_MIN));
    assemble_vex(&assembler, X86_SSE_MUL | PREFIX_F2, XMM0, XMM15, assembler_constant(&assembler, -7));
    uint32_t offset = 0;
    CHECK_EQUAL(take_code(), 40);
    CHECK_STRING(disassemble(&offset).text, "cmpsd xmm0 @24 1");
    CHECK_STRING(disassemble(&offset).text, "add rax @32");
    CHECK_STRING(disassemble(&offset).text, "vmulsd xmm0 xmm15 @24");
    CHECK(memcmp(code + 24, (int64_t[]){-7, INT64_MIN}, 16) == 0);
}

ASSEMBLER_TEST(calls_and_patched_jumps_reach_their_addresses) {
    assemble_call(&assembler, code + 1000);
    expect(text_of("call @1000"));
    assemble_number(&assembler, X86_NOP_OF_JUMP_SIZE, JUMP_SIZE);
    uint32_t size = take_code(), offset = 0;
    CHECK(strncmp(disassemble(&offset).text, "nop", 3) == 0 && offset == size);
    patch_jump(code + offset, code + 2);
    CHECK_STRING(disassemble(&offset).text, "jmp @2");
    CHECK_EQUAL(offset, 2 * JUMP_SIZE);
}
