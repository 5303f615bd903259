#include "jvm/classfile/class_error.h"

#include <stdarg.h>
#include <stdio.h>

void class_refuse(Refusal *refusal, const char *exception, const char *format, ...) {
    refusal->error->exception = exception;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(refusal->error->message, sizeof refusal->error->message, format, arguments);
    va_end(arguments);
    longjmp(refusal->exit, 1);
}
