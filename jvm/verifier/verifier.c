#include "jvm/verifier/verifier.h"

#include "jvm/linker/access.h"
#include "jvm/runtime/exceptions.h"
#include "jvm/verifier/checker.h"
#include "jvm/verifier/inference.h"

// Files of this version may have stack maps, and get a second chance without them (JVMS 4.10).
enum { FIRST_VERSION_WITH_STACK_MAPS = 50 };

bool verify_class(JavaThread *thread, Class *class) {
    if (class_is_magic_accessor(class)) // reflection's generated code breaks the rules on purpose
        return true;
    if (class->major_version < FIRST_VERSION_WITH_STACK_MAPS)
        return inference_verify_class(thread, class, NULL);
    ClassError error;
    if (checker_check_class(thread, class, &error))
        return true;
    if (!error.exception)
        return false;
    if (class->major_version == FIRST_VERSION_WITH_STACK_MAPS)
        return inference_verify_class(thread, class, error.message);
    throw_new(thread, error.exception, "%s", error.message);
    return false;
}
