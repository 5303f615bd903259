// Encodes x86-64 instructions. Code goes into several sections, which are joined at the end.
#pragma once

#include "jvm/runtime/scratch.h"

typedef enum __attribute__((packed)) {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    XMM0,
    XMM15 = XMM0 + 15,
    NO_REGISTER,
} Register;

static inline bool is_vector_register(Register reg) {
    return reg >= XMM0;
}

// What a ModR/M byte can name: the register `base`, or memory.
typedef struct {
    bool is_memory, is_per_core; // the second: relative to the GS base
    Register base, index;
    uint8_t scale;    // log2
    bool is_at_label; // which is the displacement
    int32_t displacement;
} Place;

static inline Place in_register(Register reg) {
    return (Place){.base = reg, .index = NO_REGISTER};
}

static inline Place memory_indexed(Register base, Register index, unsigned scale, int32_t displacement) {
    return (Place){.is_memory = true,
                   .base = base,
                   .index = index,
                   .scale = (uint8_t)scale,
                   .displacement = displacement};
}

static inline Place memory_at(Register base, int32_t displacement) {
    return memory_indexed(base, NO_REGISTER, 0, displacement);
}

static inline Place memory_per_core(size_t offset) {
    Place place = memory_at(NO_REGISTER, (int32_t)offset);
    place.is_per_core = true;
    return place;
}

typedef uint32_t CodeLabel; // zero is none

static inline Place memory_at_label(CodeLabel label) {
    Place place = memory_at(NO_REGISTER, (int32_t)label);
    place.is_at_label = true;
    return place;
}

// The processor's condition codes. The lowest bit negates one.
typedef enum {
    IF_OVERFLOW = 0,
    IF_BELOW = 2,
    IF_CARRY = IF_BELOW,
    IF_ABOVE_EQUAL,
    IF_EQUAL,
    IF_NOT_EQUAL,
    IF_BELOW_EQUAL,
    IF_ABOVE,
    IF_SIGN,
    IF_PARITY = 10,
    IF_LESS = 12,
    IF_GREATER_EQUAL,
    IF_LESS_EQUAL,
    IF_GREATER,
    ALWAYS,
} Flags;

// An opcode's last byte, with what goes before it.
enum {
    ESCAPED = 1 << 8, // 0F
    WIDE = 1 << 9,    // REX.W
    BYTE_REGISTERS = 1 << 10,
    LOCKED = 1 << 11,
    ESCAPED_38 = 1 << 12, // 0F 38
    ESCAPED_3A = 1 << 13,
    VEX_256 = 1 << 14,
    PREFIX_66 = 0x66 << 16,
    PREFIX_F2 = 0xf2 << 16,
    PREFIX_F3 = 0xf3 << 16,
};

// `reg, place` unless the name says that it stores.
typedef enum {
    X86_ADD = 0x03,
    X86_OR = 0x0b,
    X86_AND = 0x23,
    X86_SUB = 0x2b,
    X86_XOR = 0x33,
    X86_CMP = 0x3b,
    X86_OR_BYTE = 0x0a | BYTE_REGISTERS,
    X86_TEST = 0x85,
    X86_LOAD = 0x8b,
    X86_LEA = 0x8d,
    X86_STORE = 0x89,
    X86_STORE_BYTE = 0x88 | BYTE_REGISTERS,
    X86_STORE_SHORT = X86_STORE | PREFIX_66,
    X86_MOVSXD = 0x63 | WIDE,
    X86_IMUL = 0xaf | ESCAPED,
    X86_MOVZX_BYTE = 0xb6 | ESCAPED | BYTE_REGISTERS,
    X86_MOVZX_SHORT = 0xb7 | ESCAPED,
    X86_MOVSX_BYTE = 0xbe | ESCAPED | BYTE_REGISTERS,
    X86_MOVSX_SHORT = 0xbf | ESCAPED,
    X86_CMOV = 0x40 | ESCAPED,
    X86_SET = 0x90 | ESCAPED | BYTE_REGISTERS, // plus the Flags
    X86_LOCK_CMPXCHG = 0xb1 | ESCAPED | LOCKED,
    X86_LOCK_XADD = 0xc1 | ESCAPED | LOCKED,
    X86_XCHG = 0x87,
    X86_SSE_ROUND = 0x0b | ESCAPED_3A | PREFIX_66,
    X86_BSF = 0xbc | ESCAPED,
    X86_BSR = 0xbd | ESCAPED,
    X86_POPCNT = 0xb8 | ESCAPED | PREFIX_F3,
    // These take PREFIX_F3 for a float and PREFIX_F2 for a double.
    X86_SSE_LOAD = 0x10 | ESCAPED,
    X86_SSE_STORE = 0x11 | ESCAPED,
    X86_SSE_FROM_INTEGER = 0x2a | ESCAPED,
    X86_SSE_TRUNCATE = 0x2c | ESCAPED,
    X86_SSE_SQRT = 0x51 | ESCAPED,
    X86_SSE_ADD = 0x58 | ESCAPED,
    X86_SSE_MUL = 0x59 | ESCAPED,
    X86_SSE_CONVERT = 0x5a | ESCAPED,
    X86_SSE_SUB = 0x5c | ESCAPED,
    X86_SSE_MIN = 0x5d | ESCAPED,
    X86_SSE_MAX = 0x5f | ESCAPED,
    X86_SSE_DIV = 0x5e | ESCAPED,
    X86_SSE_COMPARE = 0xc2 | ESCAPED,
    X86_UCOMISS = 0x2e | ESCAPED,
    X86_UCOMISD = X86_UCOMISS | PREFIX_66,
    X86_MOVAPS = 0x28 | ESCAPED,
    X86_ANDPS = 0x54 | ESCAPED,
    X86_ANDNPS = 0x55 | ESCAPED,
    X86_ORPS = 0x56 | ESCAPED,
    X86_XORPS = 0x57 | ESCAPED,
    X86_MOVD_TO_VECTOR = 0x6e | ESCAPED | PREFIX_66,
    X86_MOVD_FROM_VECTOR = 0x7e | ESCAPED | PREFIX_66,
    // These have only a VEX form. The first two multiply, and add, what `reg` held.
    X86_FMADD_213 = 0xa9 | ESCAPED_38 | PREFIX_66,
    X86_FMADD_231 = 0xb9 | ESCAPED_38 | PREFIX_66,
    X86_ANDN = 0xf2 | ESCAPED_38,
    X86_SHLX = 0xf7 | ESCAPED_38 | PREFIX_66,
    X86_SHRX = 0xf7 | ESCAPED_38 | PREFIX_F2,
    X86_SARX = 0xf7 | ESCAPED_38 | PREFIX_F3,
    X86_RORX = 0xf0 | ESCAPED_3A | PREFIX_F2,
    // Groups, in which the place of `reg` holds one of the Variants.
    X86_UNARY = 0xf7,
    X86_SHIFT_BY_CL = 0xd3,
    X86_SHIFT_BY_NUMBER = 0xc1,
    X86_INDIRECT = 0xff,
    X86_STORE_NUMBER = 0xc7,
    X86_STORE_NUMBER_BYTE = 0xc6,
    X86_BIT_BY_NUMBER = 0xba | ESCAPED,
    X86_IMUL_NUMBER = 0x69,
} Encoding;

typedef enum {
    VARIANT_TEST = 0,
    VARIANT_NEG = 3,
    VARIANT_MUL_WIDE = 5,
    VARIANT_IDIV = 7,
    VARIANT_ROL = 0,
    VARIANT_SHL = 4,
    VARIANT_SHR = 5,
    VARIANT_SAR = 7,
    VARIANT_CALL = 2,
    VARIANT_JUMP = 4,
    VARIANT_PUSH = 6,
    VARIANT_BTS = 5,
} Variant;

// Instructions of one byte.
enum {
    X86_PUSH = 0x50,
    X86_POP = 0x58,
    X86_CDQ = 0x99,
    X86_RET = 0xc3,
    X86_CALL = 0xe8,
    X86_STC = 0xf9,
    X86_REX_W = 0x48
};

enum {
    X86_VZEROUPPER = 0x77f8c5,
    X86_BSWAP = 0xc8 | ESCAPED,
    JUMP_SIZE = 5,
    X86_NOP_OF_JUMP_SIZE = 0x441f0f
};

typedef enum { SECTION_HOT, SECTION_COLD, SECTION_SLOW_PATHS, SECTION_CONSTANTS, SECTION_COUNT } Section;

typedef struct {
    Section section;
    uint32_t offset, gap_count; // the bytes and the gaps before it in its section
} CodePosition;

// A jump to `label`, or padding up to `alignment`.
typedef struct {
    uint32_t offset;
    uint32_t shift; // from an offset in the section, just after the gap, to that in the finished code
    CodeLabel label;
    uint8_t flags, alignment, size;
} Gap;

typedef struct {
    CodePosition end; // of the 32-bit distance
    CodeLabel label;
    const void *address;  // if there is no label
    unsigned bytes_after; // in the same instruction
} Fixup;

typedef struct {
    uint8_t *bytes;
    uint32_t size, capacity;
    VECTOR(Gap) gaps;
    uint32_t start; // in the finished code
} SectionBytes;

typedef struct {
    Scratch *scratch;
    SectionBytes sections[SECTION_COUNT];
    Section section; // that is being written
    VECTOR(CodePosition) labels;
    VECTOR(Fixup) fixups;
    VECTOR(CodeLabel) constants;
} Assembler;

// assembler.c

void assemble_number(Assembler *assembler, int64_t number, unsigned size);
// `encoding` is an Encoding, with WIDE or prefixes added; `reg` is a Register or a Variant.
void assemble(Assembler *assembler, unsigned encoding, unsigned reg, Place place);
// With an immediate of `size` bytes after it.
void assemble_with(Assembler *assembler, unsigned encoding, unsigned reg, Place place, int32_t number,
                   unsigned size);
// X86_ADD to X86_CMP, with WIDE or LOCKED added, on `place` and a number.
void assemble_arithmetic(Assembler *assembler, unsigned encoding, Place place, int32_t number);
// `source` is the extra operand, or NO_REGISTER.
void assemble_vex(Assembler *assembler, unsigned encoding, unsigned reg, Register source, Place place);
// Leaves the flags alone.
void assemble_constant(Assembler *assembler, Register reg, uint64_t bits);
// All 64 bits, between any two places of which at most one is memory.
void assemble_move(Assembler *assembler, Place to, Place from);
// For PUSH, POP and BSWAP, whose opcodes hold the register.
void assemble_short_form(Assembler *assembler, unsigned encoding, Register reg);

// layout.c

CodeLabel assembler_new_label(Assembler *assembler);
void assembler_bind(Assembler *assembler, CodeLabel label);
void assemble_jump(Assembler *assembler, Flags flags, CodeLabel label);
// Pads with no-operations up to a multiple of `alignment` from the code's start.
void assemble_alignment(Assembler *assembler, unsigned alignment);
// To an address in the code cache.
void assemble_call(Assembler *assembler, const void *address);
// 32 bits that say how far the label is from their end.
void assemble_distance(Assembler *assembler, CodeLabel label);
// Eight bytes behind the code that hold these bits.
Place assembler_constant(Assembler *assembler, int64_t bits);

static inline CodePosition assembler_position(const Assembler *assembler) {
    const SectionBytes *section = &assembler->sections[assembler->section];
    return (CodePosition){assembler->section, section->size, section->gaps.count};
}

// Once all is written, and before the next three. Returns the size of the code.
uint32_t assembler_lay_out(Assembler *assembler);
uint32_t assembler_offset(const Assembler *assembler, CodePosition position);
uint32_t assembler_label_offset(const Assembler *assembler, CodeLabel label);
void assembler_copy_to(const Assembler *assembler, uint8_t *code);

// Writes a jump over the JUMP_SIZE bytes at `from`.
void patch_jump(uint8_t *from, const uint8_t *to);

static inline bool fits_32_bits(int64_t number) {
    return number == (int32_t)number;
}

static inline bool fits_8_bits(int64_t number) {
    return number == (int8_t)number;
}
