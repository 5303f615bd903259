#include "jvm/classfile/stack_effect.h"

#include <classfile_constants.h>

#define EFFECT(name, effect) [JVM_OPC_##name] = effect
#define EFFECTS(first, last, effect) [JVM_OPC_##first... JVM_OPC_##last] = effect
#define INTEGER_EFFECTS(name) EFFECT(i##name, "II:I"), EFFECT(l##name, "JJ:J")
#define NUMBER_EFFECTS(name) INTEGER_EFFECTS(name), EFFECT(f##name, "FF:F"), EFFECT(d##name, "DD:D")
#define SHIFT_EFFECTS(name) EFFECT(i##name, "II:I"), EFFECT(l##name, "JI:J")
#define TYPED_EFFECTS(name, before, after)                                                                   \
    EFFECT(i##name, before "I" after), EFFECT(l##name, before "J" after), EFFECT(f##name, before "F" after), \
        EFFECT(d##name, before "D" after), EFFECT(a##name, before "A" after)

// NOLINTBEGIN(bugprone-suspicious-missing-comma): TYPED_EFFECTS joins strings on purpose
// clang-format off
static const char *const effects[UINT8_MAX + 1] = {
    EFFECT(nop, ":"), EFFECT(iinc, ":"), EFFECT(goto, ":"), EFFECT(jsr, ":A"), EFFECT(ret, ":"),
    EFFECT(aconst_null, ":A"), EFFECT(sipush, ":I"), EFFECTS(lconst_0, lconst_1, ":J"),
    EFFECTS(fconst_0, fconst_2, ":F"), EFFECTS(dconst_0, dconst_1, ":D"),
    TYPED_EFFECTS(load, ":", ""), TYPED_EFFECTS(store, "", ":"),
    TYPED_EFFECTS(aload, "AI:", ""), EFFECTS(baload, saload, "AI:I"),
    TYPED_EFFECTS(astore, "AI", ":"), EFFECTS(bastore, sastore, "AII:"),
    NUMBER_EFFECTS(add), NUMBER_EFFECTS(sub), NUMBER_EFFECTS(mul), NUMBER_EFFECTS(div), NUMBER_EFFECTS(rem),
    EFFECT(ineg, "I:I"), EFFECT(lneg, "J:J"), EFFECT(fneg, "F:F"), EFFECT(dneg, "D:D"),
    SHIFT_EFFECTS(shl), SHIFT_EFFECTS(shr), SHIFT_EFFECTS(ushr),
    INTEGER_EFFECTS(and), INTEGER_EFFECTS(or), INTEGER_EFFECTS(xor),
    EFFECT(i2l, "I:J"), EFFECT(i2f, "I:F"), EFFECT(i2d, "I:D"), EFFECTS(i2b, i2s, "I:I"),
    EFFECT(l2i, "J:I"), EFFECT(l2f, "J:F"), EFFECT(l2d, "J:D"),
    EFFECT(f2i, "F:I"), EFFECT(f2l, "F:J"), EFFECT(f2d, "F:D"),
    EFFECT(d2i, "D:I"), EFFECT(d2l, "D:J"), EFFECT(d2f, "D:F"),
    EFFECT(lcmp, "JJ:I"), EFFECTS(fcmpl, fcmpg, "FF:I"), EFFECTS(dcmpl, dcmpg, "DD:I"),
    EFFECTS(ifeq, ifle, "I:"), EFFECTS(if_icmpeq, if_icmple, "II:"), EFFECTS(if_acmpeq, if_acmpne, "AA:"),
    EFFECTS(ifnull, ifnonnull, "A:"), EFFECTS(tableswitch, lookupswitch, "I:"),
    TYPED_EFFECTS(return, "", ":"), EFFECT(return, ":"), EFFECT(athrow, "A:"),
    EFFECT(new, ":A"), EFFECTS(newarray, anewarray, "I:A"), EFFECT(arraylength, "A:I"),
    EFFECT(checkcast, "A:A"), EFFECT(instanceof, "A:I"), EFFECTS(monitorenter, monitorexit, "A:"),
};
// clang-format on
// NOLINTEND(bugprone-suspicious-missing-comma)

const char *stack_effect_of(uint8_t opcode) {
    return effects[opcode];
}

const StackShuffle *stack_shuffle_of(uint8_t opcode) {
    static const StackShuffle shuffles[] = {
        {"pop", 1, 0, ""},        {"pop2", 2, 0, ""},       {"dup", 1, 0, "UU"},
        {"dup_x1", 1, 1, "ULU"},  {"dup_x2", 1, 2, "ULU"},  {"dup2", 2, 0, "UU"},
        {"dup2_x1", 2, 1, "ULU"}, {"dup2_x2", 2, 2, "ULU"}, {"swap", 1, 1, "UL"},
    };
    return &shuffles[opcode - JVM_OPC_pop];
}
