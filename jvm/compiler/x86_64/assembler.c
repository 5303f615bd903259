// The formats are those of the Intel SDM, volume 2, chapter 2.
#include "jvm/compiler/x86_64/assembler.h"

enum {
    LONGEST_INSTRUCTION = 16,
    REX = 0x40,
    REX_B = 1,
    REX_X = 2,
    REX_R = 4,
    REX_W = 8,
    MOD_DISPLACEMENT_8 = 0x40,
    MOD_DISPLACEMENT_32 = 0x80,
    MOD_REGISTER = 0xc0,
    RM_HAS_SIB = RSP,
    SIB_NO_INDEX = RSP,
    SIB_NO_BASE = RBP,
    RM_RIP = RBP,
};

static uint8_t *reserve(Assembler *assembler) {
    SectionBytes *section = &assembler->sections[assembler->section];
    while (section->capacity - section->size < LONGEST_INSTRUCTION)
        section->bytes = scratch_grow(assembler->scratch, section->bytes, &section->capacity, 1);
    return section->bytes + section->size;
}

static void finish(Assembler *assembler, const uint8_t *end) {
    SectionBytes *section = &assembler->sections[assembler->section];
    section->size = (uint32_t)(end - section->bytes);
}

// There is always room for all 8 bytes.
static uint8_t *put(uint8_t *at, int64_t number, unsigned size) {
    __builtin_memcpy(at, &number, sizeof number);
    return at + size;
}

void assemble_number(Assembler *assembler, int64_t number, unsigned size) {
    finish(assembler, put(reserve(assembler), number, size));
}

static uint8_t *put_place(uint8_t *at, unsigned reg, Place place) {
    unsigned field = (reg & 7) << 3;
    unsigned base = place.base & 7;
    if (!place.is_memory)
        return put(at, MOD_REGISTER | field | base, 1);
    bool has_base = place.base != NO_REGISTER;
    unsigned size =
        !has_base || !fits_8_bits(place.displacement) ? 4 : place.displacement || base == SIB_NO_BASE;
    unsigned mod = !has_base || size == 0 ? 0 : size == 1 ? MOD_DISPLACEMENT_8 : MOD_DISPLACEMENT_32;
    bool has_sib = !has_base || place.index != NO_REGISTER || base == RM_HAS_SIB;
    *at++ = (uint8_t)(mod | field | (has_sib ? RM_HAS_SIB : base));
    if (has_sib)
        *at++ =
            (uint8_t)(place.scale << 6 | (place.index == NO_REGISTER ? SIB_NO_INDEX : place.index & 7) << 3 |
                      (has_base ? base : SIB_NO_BASE));
    __builtin_memcpy(at, &place.displacement, sizeof place.displacement);
    return at + size;
}

static uint8_t *put_opcode(uint8_t *at, unsigned encoding, unsigned reg, Place place) {
    unsigned rex = (encoding & WIDE ? REX_W : 0) | (reg & 8 ? REX_R : 0) | (place.index & 8 ? REX_X : 0) |
                   (place.base & 8 ? REX_B : 0);
    if (encoding & LOCKED)
        *at++ = 0xf0;
    if (place.is_per_core)
        *at++ = 0x65;
    if (encoding >> 16)
        *at++ = (uint8_t)(encoding >> 16);
    // Without a REX prefix, sil and dil would be dh and bh.
    if (rex || (encoding & BYTE_REGISTERS && (reg >= RSP || (!place.is_memory && place.base >= RSP))))
        *at++ = (uint8_t)(REX | rex);
    if (encoding & (ESCAPED | ESCAPED_38 | ESCAPED_3A))
        *at++ = 0x0f;
    if (encoding & (ESCAPED_38 | ESCAPED_3A))
        *at++ = encoding & ESCAPED_38 ? 0x38 : 0x3a;
    *at++ = (uint8_t)encoding;
    return at;
}

static void finish_with_place(Assembler *assembler, uint8_t *at, unsigned reg, Place place) {
    if (!place.is_at_label)
        return finish(assembler, put_place(at, reg, place));
    finish(assembler, put(at, (reg & 7) << 3 | RM_RIP, 1));
    assemble_distance(assembler, (CodeLabel)place.displacement);
}

void assemble(Assembler *assembler, unsigned encoding, unsigned reg, Place place) {
    finish_with_place(assembler, put_opcode(reserve(assembler), encoding, reg, place), reg, place);
}

// SDM volume 2, 2.3.5. The registers' bits are inverted, and the form of two bytes leaves out what is usual.
void assemble_vex(Assembler *assembler, unsigned encoding, unsigned reg, Register source, Place place) {
    enum { TWO_BYTES = 0xc5, THREE_BYTES = 0xc4, R_OR_W = 0x80, NO_INDEX_OR_BASE = 0x60, LENGTH_256 = 4 };
    unsigned extensions = ~((reg & 8) << 4 | (place.index & 8) << 3 | (place.base & 8) << 2) & 0xe0;
    unsigned map = encoding & ESCAPED_38 ? 2 : encoding & ESCAPED_3A ? 3 : 1;
    unsigned prefix = encoding & ~UINT16_MAX;
    unsigned last = (~source & 15) << 3 | (encoding & VEX_256 ? LENGTH_256 : 0) |
                    (prefix == PREFIX_66   ? 1
                     : prefix == PREFIX_F3 ? 2
                     : prefix == PREFIX_F2 ? 3
                                           : 0);
    uint8_t *at = reserve(assembler);
    if (map == 1 && (extensions & NO_INDEX_OR_BASE) == NO_INDEX_OR_BASE && !(encoding & WIDE))
        at = put(at, TWO_BYTES | ((extensions & R_OR_W) | last) << 8, 2);
    else
        at =
            put(at, THREE_BYTES | (extensions | map) << 8 | ((encoding & WIDE ? R_OR_W : 0) | last) << 16, 3);
    finish_with_place(assembler, put(at, encoding & UINT8_MAX, 1), reg, place);
}

void assemble_with(Assembler *assembler, unsigned encoding, unsigned reg, Place place, int32_t number,
                   unsigned size) {
    assemble(assembler, encoding, reg, place);
    if (place.is_at_label)
        assembler->fixups.items[assembler->fixups.count - 1].bytes_after = size;
    assemble_number(assembler, number, size);
}

void assemble_arithmetic(Assembler *assembler, unsigned encoding, Place place, int32_t number) {
    unsigned variant = (encoding & UINT8_MAX) >> 3;
    bool is_short = fits_8_bits(number);
    assemble_with(assembler, (encoding & ~UINT8_MAX) | (is_short ? 0x83 : 0x81), variant, place, number,
                  is_short ? 1 : 4);
}

void assemble_short_form(Assembler *assembler, unsigned encoding, Register reg) {
    finish(assembler, put_opcode(reserve(assembler), encoding + (reg & 7), 0, in_register(reg)));
}

void assemble_constant(Assembler *assembler, Register reg, uint64_t bits) {
    if (bits > UINT32_MAX && fits_32_bits((int64_t)bits))
        return assemble_with(assembler, X86_STORE_NUMBER | WIDE, 0, in_register(reg), (int32_t)bits, 4);
    assemble_short_form(assembler, bits > UINT32_MAX ? 0xb8 | WIDE : 0xb8, reg);
    assemble_number(assembler, (int64_t)bits, bits > UINT32_MAX ? 8 : 4);
}

void assemble_move(Assembler *assembler, Place to, Place from) {
    bool to_vector = !to.is_memory && is_vector_register(to.base);
    bool from_vector = !from.is_memory && is_vector_register(from.base);
    if (to.is_memory)
        assemble(assembler, from_vector ? X86_SSE_STORE | PREFIX_F2 : X86_STORE | WIDE, from.base, to);
    else if (from.is_memory)
        assemble(assembler, to_vector ? X86_SSE_LOAD | PREFIX_F2 : X86_LOAD | WIDE, to.base, from);
    else if (from_vector && !to_vector)
        assemble(assembler, X86_MOVD_FROM_VECTOR | WIDE, from.base, to);
    else if (to.base != from.base)
        assemble(assembler,
                 from_vector ? X86_MOVAPS
                 : to_vector ? X86_MOVD_TO_VECTOR | WIDE
                             : X86_LOAD | WIDE,
                 to.base, from);
}
