#include "jvm/linker/class_log.h"

#include "jvm/classfile/names.h"
#include "jvm/options/options.h"
#include "kernel/system.h"

void class_log_load(const Class *class, const char *source) {
    if (options_log_selection(&options, "class+load", LOG_INFO))
        system_print(1, "[class,load] %s source: %s\n", names_class(class).text, source ?: "?");
}

void class_log_unload(const Class *class UNUSED) {}
