#include "jvm/interpreter/code.h"

const Code *code_of(const Value *frame, const Instruction *pc) {
    // Partner: the release in publish_code.
    const Code *code = __atomic_load_n(&frame_header(frame)->method->translation->newest, __ATOMIC_ACQUIRE);
    while (pc < code->instructions || pc >= code->instructions + code->instruction_count)
        code = code->older;
    return code;
}

uint32_t code_outermost_bci(const Code *code, const Instruction *pc) {
    uint32_t bci = 0;
    FOR_EACH_SCOPE (walk, code, code_info(code, pc))
        bci = walk.bci;
    return bci;
}

Site *translation_site(const Translation *translation, uint32_t bci) {
    for (uint32_t low = 0, high = translation->site_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        Site *site = &translation->sites[middle];
        if (site->bci == bci)
            return site;
        if (site->bci < bci)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

Site *code_site(const Value *frame, const Instruction *pc) {
    const Code *code = code_of(frame, pc);
    const InstructionInfo *info = code_info(code, pc);
    return translation_site(code->scopes[info->scope].method->translation, info->bci);
}

uint16_t call_argument(const Instruction *call, CallShape shape, unsigned index) {
    if (shape == SHAPE_RANGE)
        return index < CALL_ARGUMENT_MASK_BITS && (call->d | (uint32_t)call->e << 16) >> index & 1
                   ? (uint16_t)(call->b + index)
                   : NO_SLOT;
    const uint16_t operands[] = {call->b, call->c, call->d, call->e};
    return index < COUNT_OF(operands) && operands[index] != call->callee_frame ? operands[index] : NO_SLOT;
}
