// Names as Java programmers write them, for messages. Nothing here blocks or collects.
#pragma once

#include "jvm/classfile/class.h"

// Returned by value, so `names_class(class).text` is good until the end of the statement. Longer text is cut.
typedef struct {
    char text[512];
} Name;

// java.lang.String, [Ljava.lang.String; or Main$$Lambda$1/0x0000000800c01000, as Class.getName gives it.
Name names_class(const Class *class);
// The same, never cut: `buffer` has room for class->name->length + 1 bytes.
void names_write_class(char *buffer, const Class *class);
// An internal name with dots for slashes.
Name names_dotted(const char *internal_name);
// int or java.lang.String[], from the field type at `descriptor`.
Name names_type(const char *descriptor);
// int, java.lang.String[]
Name names_parameters(const char *method_descriptor);
// void java.lang.Thread.sleep(long, int)
Name names_method(const Method *method);
// The same, for a method that may not exist. With a NULL `holder`: void sleep(long, int)
Name names_signature(const Class *holder, const Symbol *name, const Symbol *descriptor);
// int or void; NULL for TYPE_REFERENCE.
const char *names_primitive(BasicType type);
