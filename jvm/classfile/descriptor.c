#include "jvm/classfile/descriptor.h"

BasicType descriptor_type(char first) {
    switch (first) {
#define X(constant, character, ...) \
    case character: return TYPE_##constant;
        PRIMITIVE_TYPES(X)
#undef X
    case 'V': return TYPE_VOID;
    default: return TYPE_REFERENCE;
    }
}

const char *descriptor_skip(const char *text) {
    while (*text == '[')
        text++;
    if (*text == 'L')
        while (*text != ';')
            text++;
    return text + 1;
}

// A class name may contain ')', so there is no searching for it.
const char *descriptor_result(const char *method_descriptor) {
    const char *text = method_descriptor + 1;
    while (*text != ')')
        text = descriptor_skip(text);
    return text + 1;
}

BasicType descriptor_return_type(const char *method_descriptor) {
    return descriptor_type(*descriptor_result(method_descriptor));
}

unsigned descriptor_argument_slots(const char *method_descriptor) {
    unsigned slots = 0;
    FOR_EACH_PARAMETER (parameter, method_descriptor) {
        slots += *parameter == 'J' || *parameter == 'D' ? 2 : 1;
    }
    return slots;
}
