// Labels, and all that depends on where the code ends up. A jump or padding takes no bytes in its section,
// but leaves a gap there, whose size is settled once everything is written.
#include "jvm/compiler/x86_64/assembler.h"

#include <string.h>

enum { SHORT_JUMP_SIZE = 2, RECENT_CONSTANTS = 32 };
enum {
    SHORT_JUMP = 0xeb,
    SHORT_JUMP_IF = 0x70,
    LONG_JUMP = 0xe9,
    LONG_JUMP_IF = 0x800f
}; // as little-endian numbers

CodeLabel assembler_new_label(Assembler *assembler) {
    *APPEND_IN(assembler->scratch, assembler->labels) = (CodePosition){0};
    return assembler->labels.count;
}

void assembler_bind(Assembler *assembler, CodeLabel label) {
    assembler->labels.items[label - 1] = assembler_position(assembler);
}

static void add_gap(Assembler *assembler, Gap gap) {
    SectionBytes *section = &assembler->sections[assembler->section];
    gap.offset = section->size;
    *APPEND_IN(assembler->scratch, section->gaps) = gap;
}

void assemble_jump(Assembler *assembler, Flags flags, CodeLabel label) {
    add_gap(assembler, (Gap){.label = label, .flags = (uint8_t)flags, .size = SHORT_JUMP_SIZE});
}

void assemble_alignment(Assembler *assembler, unsigned alignment) {
    add_gap(assembler, (Gap){.alignment = (uint8_t)alignment});
}

static void add_fixup(Assembler *assembler, CodeLabel label, const void *address) {
    assemble_number(assembler, 0, sizeof(int32_t));
    *APPEND_IN(assembler->scratch, assembler->fixups) =
        (Fixup){assembler_position(assembler), label, address, 0};
}

void assemble_distance(Assembler *assembler, CodeLabel label) {
    add_fixup(assembler, label, NULL);
}

void assemble_call(Assembler *assembler, const void *address) {
    assemble_number(assembler, X86_CALL, 1);
    add_fixup(assembler, 0, address);
}

Place assembler_constant(Assembler *assembler, int64_t bits) {
    const SectionBytes *constants = &assembler->sections[SECTION_CONSTANTS];
    uint32_t count = assembler->constants.count;
    for (uint32_t i = count - MIN(count, RECENT_CONSTANTS); i < count; i++)
        if (memcmp(constants->bytes + i * sizeof bits, &bits, sizeof bits) == 0)
            return memory_at_label(assembler->constants.items[i]);
    Section section = assembler->section;
    assembler->section = SECTION_CONSTANTS;
    if (count == 0)
        assemble_alignment(assembler, sizeof bits);
    CodeLabel label = *APPEND_IN(assembler->scratch, assembler->constants) = assembler_new_label(assembler);
    assembler_bind(assembler, label);
    assemble_number(assembler, bits, sizeof bits);
    assembler->section = section;
    return memory_at_label(label);
}

uint32_t assembler_offset(const Assembler *assembler, CodePosition position) {
    const SectionBytes *section = &assembler->sections[position.section];
    return position.offset +
           (position.gap_count ? section->gaps.items[position.gap_count - 1].shift : section->start);
}

uint32_t assembler_label_offset(const Assembler *assembler, CodeLabel label) {
    return assembler_offset(assembler, assembler->labels.items[label - 1]);
}

static int32_t distance_of(const Assembler *assembler, const Gap *jump) {
    return (int32_t)(assembler_label_offset(assembler, jump->label) - (jump->offset + jump->shift));
}

// Returns the size of the whole.
static uint32_t place_sections(Assembler *assembler) {
    uint32_t shift = 0;
    for (SectionBytes *section = assembler->sections; section < assembler->sections + SECTION_COUNT;
         section++) {
        section->start = shift;
        for (uint32_t i = 0; i < section->gaps.count; i++) {
            Gap *gap = &section->gaps.items[i];
            if (gap->alignment)
                gap->size = (uint8_t)(-(gap->offset + shift) % gap->alignment);
            gap->shift = shift += gap->size;
        }
        shift += section->size;
    }
    return shift;
}

static bool lengthen_jumps(const Assembler *assembler) {
    bool has_changed = false;
    for (const SectionBytes *section = assembler->sections; section < assembler->sections + SECTION_COUNT;
         section++)
        for (uint32_t i = 0; i < section->gaps.count; i++) {
            Gap *gap = &section->gaps.items[i];
            if (gap->label && gap->size == SHORT_JUMP_SIZE && !fits_8_bits(distance_of(assembler, gap))) {
                gap->size = JUMP_SIZE + (gap->flags != ALWAYS);
                has_changed = true;
            }
        }
    return has_changed;
}

// All jumps start short, and none ever shrinks, so this ends.
uint32_t assembler_lay_out(Assembler *assembler) {
    for (;;) {
        uint32_t size = place_sections(assembler);
        if (!lengthen_jumps(assembler))
            return size;
    }
}

static void write_padding(uint8_t *at, unsigned missing) {
    // SDM volume 2, NOP: the recommended forms, by length, as little-endian numbers.
    static const uint64_t forms[] = {0,        0x90,       0x9066,   0x1f0f,  0x401f0f,
                                     0x441f0f, 0x441f0f66, 0x801f0f, 0x841f0f};
    for (unsigned size; missing; missing -= size, at += size) {
        size = MIN(missing, COUNT_OF(forms) - 1);
        memcpy(at, &forms[size], size);
    }
}

static void write_jump(uint8_t *at, Flags flags, unsigned size, int32_t distance) {
    uint64_t rest = (uint32_t)distance;
    uint64_t bytes = size == SHORT_JUMP_SIZE
                         ? (flags == ALWAYS ? SHORT_JUMP : SHORT_JUMP_IF + flags) | rest << 8
                     : flags == ALWAYS ? LONG_JUMP | rest << 8
                                       : (LONG_JUMP_IF + (flags << 8)) | rest << 16;
    memcpy(at, &bytes, size);
}

static void copy_section(const Assembler *assembler, const SectionBytes *section, uint8_t *code) {
    uint32_t copied = 0, shift = section->start;
    for (uint32_t i = 0; i <= section->gaps.count; i++) {
        const Gap *gap = i < section->gaps.count ? &section->gaps.items[i] : NULL;
        uint32_t end = gap ? gap->offset : section->size;
        if (end > copied)
            memcpy(code + copied + shift, section->bytes + copied, end - copied);
        if (gap && gap->label)
            write_jump(code + end + shift, gap->flags, gap->size, distance_of(assembler, gap));
        else if (gap)
            write_padding(code + end + shift, gap->size);
        copied = end;
        shift += gap ? gap->size : 0;
    }
}

void assembler_copy_to(const Assembler *assembler, uint8_t *code) {
    for (Section section = SECTION_HOT; section < SECTION_COUNT; section++)
        copy_section(assembler, &assembler->sections[section], code);
    for (uint32_t i = 0; i < assembler->fixups.count; i++) {
        const Fixup *fixup = &assembler->fixups.items[i];
        const uint8_t *target =
            fixup->label ? code + assembler_label_offset(assembler, fixup->label) : fixup->address;
        uint8_t *end = code + assembler_offset(assembler, fixup->end);
        int32_t distance = (int32_t)(target - end - fixup->bytes_after);
        memcpy(end - sizeof distance, &distance, sizeof distance);
    }
}

void patch_jump(uint8_t *from, const uint8_t *to) {
    write_jump(from, ALWAYS, JUMP_SIZE, (int32_t)(to - from - JUMP_SIZE));
}
