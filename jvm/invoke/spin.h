// Spinning: linking the invokedynamics that javac emits without running their bootstrap methods.
//
// The JDK links a lambda, a string concatenation or a record's method by building method handles and
// generating classes, which takes hundreds of classes and milliseconds of cold Java. The result is simple,
// though, so the JVM writes a hidden class with the same behaviour. Like an intrinsic, it *declines* whatever
// is unusual or wrong: the bootstrap method then runs, and the JDK throws its own errors.
#pragma once

#include "jvm/invoke/class_writer.h"
#include "jvm/linker/member_reference.h"
#include "jvm/threads/handles.h"

// Returns the call site's adapter, with its appendix, if any, in `*appendix`. The adapter's class is kept
// alive by the caller's handle scope. NULL if it declines, or with an exception pending. Runs class loaders.
Method *spin_call_site(JavaThread *thread, Class *caller, unsigned index, Ref *appendix);

// The rest is for the spinners, one for each bootstrap method. A function that fails does not return.

typedef struct Spin {
    Scratch scratch;
    JavaThread *thread;
    Class *caller;
    const Symbol *name, *descriptor; // of the call site
    const BootstrapMethod *bootstrap;
    unsigned arguments_taken;
    void (*spinner)(struct Spin *spin);
    Method *adapter;
    Ref *appendix;
} Spin;

typedef struct {
    const Symbol *descriptor;
    Class *result, **parameters;
    unsigned count, slot_count; // of the parameters
} MethodShape;

// In the JDK a concatenation has no more either.
enum { SPIN_SLOT_LIMIT = 200 };

void spin_lambda(Spin *spin);
void spin_alternative_lambda(Spin *spin);
void spin_concatenation(Spin *spin);
void spin_record_method(Spin *spin);

enum { SPIN_DECLINED = WRITER_TOO_LARGE + 1 };

// Declines unless the condition holds and no exception is pending.
static inline void spin_require(Spin *spin, bool condition) {
    if (!condition || spin->thread->exception)
        scratch_abandon(&spin->scratch, SPIN_DECLINED);
}

char *spin_format(Spin *spin, const char *format, ...) PRINTF_LIKE(2);

// The bootstrap method's static arguments, in turn.
bool spin_has_argument(const Spin *spin);
int32_t spin_take_integer(Spin *spin);
const char *spin_take_string(Spin *spin);
Class *spin_take_class(Spin *spin);
MethodShape spin_take_method_type(Spin *spin);
// Returns its JVM_REF_* kind.
int spin_take_method_handle(Spin *spin, MemberReference *member);

// These load what the descriptor names, as the caller sees it.
Class *spin_load_type(Spin *spin, const char *descriptor);
MethodShape spin_load_shape(Spin *spin, const Symbol *descriptor);
const char *spin_descriptor_of(Spin *spin, const Class *class);
// Such as java/lang/Integer.
const char *spin_box_name(BasicType type);

// Starts a class that is named after the caller.
ClassWriter spin_start_nestmate(Spin *spin, const char *kind);
// Ends the adapter, which is the class's last method, and defines and initialises the class. That is a
// nestmate of the caller if it was started as one, and otherwise the boot loader's.
void spin_finish(Spin *spin, ClassWriter *writer, const char *descriptor, unsigned max_stack,
                 unsigned max_locals, bool is_nestmate);
