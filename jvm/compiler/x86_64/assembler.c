// The formats are those of the Intel SDM, volume 2, chapter 2.
#include "jvm/compiler/x86_64/assembler.h"

#include <string.h>

enum {
    LONGEST_INSTRUCTION = 16,
    UNBOUND = UINT32_MAX,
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
    struct SectionBytes *section = &assembler->sections[assembler->section];
    while (section->capacity - section->size < LONGEST_INSTRUCTION)
        section->bytes = scratch_grow(assembler->scratch, section->bytes, &section->capacity, 1);
    return section->bytes + section->size;
}

static void finish(Assembler *assembler, const uint8_t *end) {
    struct SectionBytes *section = &assembler->sections[assembler->section];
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

static bool fits_8_bits(int64_t number) {
    return number == (int8_t)number;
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
    if (rex || encoding & BYTE_REGISTERS) // without a REX prefix, sil and dil would be dh and bh
        *at++ = (uint8_t)(REX | rex);
    if (encoding & (ESCAPED | ESCAPED_38 | ESCAPED_3A))
        *at++ = 0x0f;
    if (encoding & (ESCAPED_38 | ESCAPED_3A))
        *at++ = encoding & ESCAPED_38 ? 0x38 : 0x3a;
    *at++ = (uint8_t)encoding;
    return at;
}

void assemble(Assembler *assembler, unsigned encoding, unsigned reg, Place place) {
    finish(assembler, put_place(put_opcode(reserve(assembler), encoding, reg, place), reg, place));
}

// SDM volume 2, 2.3.5: the form of three bytes, in which the registers' bits are inverted.
void assemble_vex(Assembler *assembler, unsigned encoding, unsigned reg, Register source, Place place) {
    enum { VEX_256 = 4 };
    unsigned extensions = (reg & 8) << 4 | (place.index & 8) << 3 | (place.base & 8) << 2;
    unsigned map = encoding & ESCAPED_38 ? 2 : encoding & ESCAPED_3A ? 3 : 1;
    unsigned prefix = encoding & ~UINT16_MAX;
    uint8_t *at = reserve(assembler);
    *at++ = 0xc4;
    *at++ = (uint8_t)((extensions ^ 0xe0) | map);
    *at++ = (uint8_t)((~source & 15) << 3 | VEX_256 |
                      (prefix == PREFIX_66   ? 1
                       : prefix == PREFIX_F3 ? 2
                       : prefix == PREFIX_F2 ? 3
                                             : 0));
    *at++ = (uint8_t)encoding;
    finish(assembler, put_place(at, reg, place));
}

void assemble_with(Assembler *assembler, unsigned encoding, unsigned reg, Place place, int32_t number,
                   unsigned size) {
    assemble(assembler, encoding, reg, place);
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

void assemble_alignment(Assembler *assembler, unsigned alignment) {
    // SDM volume 2, NOP: the recommended forms, by length, as little-endian numbers.
    static const uint64_t forms[] = {0,        0x90,       0x9066,   0x1f0f,  0x401f0f,
                                     0x441f0f, 0x441f0f66, 0x801f0f, 0x841f0f};
    for (unsigned missing = -assembler_position(assembler).offset % alignment; missing;) {
        unsigned size = MIN(missing, COUNT_OF(forms) - 1);
        assemble_number(assembler, (int64_t)forms[size], size);
        missing -= size;
    }
}

CodeLabel assembler_new_label(Assembler *assembler) {
    *APPEND_IN(assembler->scratch, assembler->labels) = (CodePosition){.offset = UNBOUND};
    return assembler->labels.count;
}

void assembler_bind(Assembler *assembler, CodeLabel label) {
    assembler->labels.items[label - 1] = assembler_position(assembler);
}

static void add_fixup(Assembler *assembler, CodeLabel label, const void *address) {
    assemble_number(assembler, 0, 4);
    *APPEND_IN(assembler->scratch, assembler->fixups) =
        (Fixup){assembler_position(assembler), label, address};
}

void assemble_distance(Assembler *assembler, CodeLabel label) {
    add_fixup(assembler, label, NULL);
}

void assemble_jump(Assembler *assembler, Flags flags, CodeLabel label) {
    CodePosition target = assembler->labels.items[label - 1];
    int64_t distance = (int64_t)target.offset - assembler_position(assembler).offset - 2;
    if (target.offset != UNBOUND && target.section == assembler->section && fits_8_bits(distance)) {
        assemble_number(assembler, (flags == ALWAYS ? 0xeb : 0x70 + flags) | (distance & UINT8_MAX) << 8, 2);
        return;
    }
    assemble_number(assembler, flags == ALWAYS ? 0xe9 : 0x0f | (0x80 + flags) << 8, flags == ALWAYS ? 1 : 2);
    assemble_distance(assembler, label);
}

void assemble_call(Assembler *assembler, const void *address) {
    assemble_number(assembler, X86_CALL, 1);
    add_fixup(assembler, 0, address);
}

void assemble_label_address(Assembler *assembler, Register reg, CodeLabel label) {
    uint8_t *at = put_opcode(reserve(assembler), X86_LEA | WIDE, reg, in_register(RAX));
    finish(assembler, put(at, (reg & 7) << 3 | RM_RIP, 1));
    assemble_distance(assembler, label);
}

uint32_t assembler_offset(const Assembler *assembler, CodePosition position) {
    for (Section section = SECTION_HOT; section < position.section; section++)
        position.offset += assembler->sections[section].size;
    return position.offset;
}

uint32_t assembler_size(const Assembler *assembler) {
    return assembler_offset(assembler, (CodePosition){SECTION_COUNT, 0});
}

void assembler_copy_to(Assembler *assembler, uint8_t *destination) {
    for (const Fixup *fixup = assembler->fixups.items;
         fixup && fixup < assembler->fixups.items + assembler->fixups.count; fixup++) {
        const uint8_t *target =
            fixup->label
                ? destination + assembler_offset(assembler, assembler->labels.items[fixup->label - 1])
                : fixup->address;
        int32_t distance = (int32_t)(target - destination - assembler_offset(assembler, fixup->end));
        memcpy(assembler->sections[fixup->end.section].bytes + fixup->end.offset - sizeof distance, &distance,
               sizeof distance);
    }
    for (const struct SectionBytes *section = assembler->sections;
         section < assembler->sections + SECTION_COUNT; section++) {
        if (section->size)
            memcpy(destination, section->bytes, section->size);
        destination += section->size;
    }
}

void patch_jump(uint8_t *from, const uint8_t *to) {
    int32_t distance = (int32_t)(to - from - JUMP_SIZE);
    from[0] = 0xe9;
    memcpy(from + 1, &distance, sizeof distance);
}
