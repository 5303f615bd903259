// The verifier's messages: HotSpot's first line, then where and why.
#include "jvm/classfile/names.h"
#include "jvm/verifier/checker.h"

#include <stdarg.h>
#include <stdio.h>

static Name describe(Type type) {
    static const char *const kinds[] = {
        "top",    "integer",        "float",      "double",   "long",    "null", "uninitializedThis",
        "object", "uninitialized",  "double_2nd", "long_2nd", "boolean", "byte", "char",
        "short",  "reference type",
    };
    Name name;
    Kind kind = type_kind(type);
    size_t length = snprintf(name.text, sizeof name.text, "%s",
                             kind == KIND_OBJECT ? type_name(type)->text : kinds[kind]);
    for (unsigned i = 0; i < type_dimensions(type) && length < sizeof name.text; i++)
        length += snprintf(name.text + length, sizeof name.text - length, "[]");
    return name;
}

static _Noreturn void refuse_with_details(Checker *checker, const char *complaint, const char *reason) {
    const Method *method = checker->now.method;
    class_refuse(&checker->refusal, VERIFY_ERROR, "%s\nException Details:\n  Location:\n    %s.%s%s @%u\n%s",
                 complaint, checker->class->name->text, method->name->text, method->descriptor->text,
                 checker->now.bci, reason);
}

#define FORMAT_INTO(name, format)                                           \
    do {                                                                    \
        va_list arguments;                                                  \
        va_start(arguments, format);                                        \
        (void)vsnprintf((name).text, sizeof(name).text, format, arguments); \
        va_end(arguments);                                                  \
    } while (0)

void checker_refuse(Checker *checker, const char *format, ...) {
    Name complaint;
    FORMAT_INTO(complaint, format);
    refuse_with_details(checker, complaint.text, "");
}

void checker_refuse_type(Checker *checker, const char *complaint, Type found, Type wanted) {
    char reason[3 * sizeof(Name)];
    (void)snprintf(reason, sizeof reason, "  Reason:\n    Type '%s' is not assignable to '%s'\n",
                   describe(found).text, describe(wanted).text);
    refuse_with_details(checker, complaint, reason);
}

void checker_refuse_format(Checker *checker, const char *format, ...) {
    Name complaint;
    FORMAT_INTO(complaint, format);
    class_refuse(&checker->refusal, CLASS_FORMAT_ERROR, "%s in method '%s'", complaint.text,
                 names_method(checker->now.method).text);
}

void checker_abandon(Checker *checker) {
    checker->refusal.error->exception = NULL;
    longjmp(checker->refusal.exit, 1);
}
