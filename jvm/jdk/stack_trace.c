// A backtrace is a long[] with one packed frame an element. If one of its classes could be unloaded, it is an
// Object[] of that long[] and the mirrors of such classes. Throwable.depth counts the frames.
#include "jvm/jdk/stack_trace.h"

#include "jvm/classfile/debug_tables.h"
#include "jvm/classfile/null_message.h"
#include "jvm/interpreter/stack_walk.h"
#include "jvm/jdk/natives.h"
#include "jvm/linker/members.h"
#include "jvm/linker/module.h"
#include "jvm/linker/subtype.h"
#include "jvm/options/options.h"
#include "jvm/runtime/strings.h"

#include <stdlib.h>
#include <string.h>

// A Method's address, which has 48 significant bits and is even, over a bci. The address's lowest bit is set
// in the first frame if hidden frames lay above it.
typedef int64_t PackedFrame;
enum { BCI_BITS = 16, BELOW_HIDDEN_FRAME = 1 << BCI_BITS };

enum { QUICK_DEPTH = 128, RESERVED_DEPTH = 32 };

struct CapturedStack {
    uint32_t depth;
    PackedFrame frames[];
};

static Method *frame_method(PackedFrame frame) {
    return (Method *)((frame & ~BELOW_HIDDEN_FRAME) >> BCI_BITS);
}

static uint32_t frame_bci(PackedFrame frame) {
    return (uint16_t)frame;
}

static const Class *unloadable_class(PackedFrame frame) {
    const Class *class = frame_method(frame)->holder;
    return class->loader->is_permanent ? NULL : class;
}

uint32_t stack_trace_depth_limit(void) {
    return options.max_java_stack_trace_depth ? options.max_java_stack_trace_depth : INT32_MAX;
}

// Steps over the throwable's own fillInStackTrace and then its constructors. False at the end of the stack.
static bool skip_construction(StackWalk *walk, const Class *throwable_class) {
    const Symbol *fill_name = LOADED_METHOD(Throwable, fillInStackTrace)->name;
    bool is_in_fill = true;
    while (stack_walk_next(walk)) {
        is_in_fill = is_in_fill && walk->method->name == fill_name;
        if (!(is_in_fill || method_is_constructor(walk->method)) || !throwable_class ||
            !class_is_subtype(throwable_class, walk->method->holder))
            return true;
    }
    return false;
}

// Returns the depth, at most `limit`, and stores as many of the frames as there is `room` for.
// Without a throwable it is for a thread dump, which as in HotSpot shows hidden frames too.
static uint32_t record_frames(const JavaThread *target, const Class *throwable_class, uint32_t limit,
                              PackedFrame *frames, uint32_t room) {
    StackWalk walk = stack_walk_start(target);
    if (!limit || !skip_construction(&walk, throwable_class))
        return 0;
    bool is_top_hidden = walk.method->flags & METHOD_HIDDEN;
    uint32_t depth = 0;
    do {
        if (throwable_class && walk.method->flags & METHOD_HIDDEN)
            continue;
        if (depth < room)
            frames[depth] = (PackedFrame)((uintptr_t)walk.method << BCI_BITS | walk.bci);
        depth++;
    } while (depth < limit && stack_walk_next(&walk));
    if (is_top_hidden && depth && room)
        frames[0] |= BELOW_HIDDEN_FRAME;
    return depth;
}

static PackedFrame *backtrace_frames(Ref backtrace) {
    bool has_mirrors = ref_class(backtrace)->layout == LAYOUT_REFERENCE_ARRAY;
    return ARRAY_ELEMENTS(PackedFrame, has_mirrors ? array_get_ref(backtrace, 0) : backtrace);
}

// Counts the mirrors that the frames need, and stores them in `backtrace` unless that is null.
static int32_t keep_classes(const PackedFrame *frames, uint32_t depth, Ref backtrace) {
    int32_t count = 0;
    const Class *previous = NULL;
    for (uint32_t i = 0; i < depth; i++) {
        const Class *class = unloadable_class(frames[i]);
        if (!class || class == previous)
            continue;
        previous = class;
        count++;
        if (backtrace)
            array_set_ref(backtrace, count, class_mirror(class));
    }
    return count;
}

static Ref add_room_for_mirrors(JavaThread *thread, Ref frames, int32_t mirror_count) {
    HANDLE_SCOPE(thread);
    Handle kept = handle_new(thread, frames);
    Ref backtrace = allocate_array(thread, array_classes[TYPE_REFERENCE], 1 + mirror_count);
    if (backtrace)
        array_set_ref(backtrace, 0, *kept);
    return backtrace;
}

static Ref new_backtrace(JavaThread *thread, const Class *throwable_class, uint32_t *depth) {
    PackedFrame quick[QUICK_DEPTH]; // spares most stacks a second walk
    *depth = record_frames(thread, throwable_class, stack_trace_depth_limit(), quick, QUICK_DEPTH);
    Ref backtrace = allocate_array(thread, array_classes[TYPE_LONG], (int32_t)*depth);
    if (!backtrace)
        return 0;
    if (*depth <= QUICK_DEPTH)
        memcpy(backtrace_frames(backtrace), quick, *depth * sizeof(PackedFrame));
    else
        record_frames(thread, throwable_class, *depth, backtrace_frames(backtrace), *depth);
    int32_t mirror_count = keep_classes(backtrace_frames(backtrace), *depth, 0);
    if (mirror_count && (backtrace = add_room_for_mirrors(thread, backtrace, mirror_count)))
        keep_classes(backtrace_frames(backtrace), *depth, backtrace);
    return backtrace;
}

static void set_backtrace(Ref throwable, Ref backtrace, uint32_t depth) {
    SET_REF(throwable, Throwable, backtrace, backtrace);
    KNOWN_FIELD(int32_t, throwable, Throwable, depth) = backtrace ? (int32_t)depth : 0;
}

void stack_trace_fill(JavaThread *thread, Handle throwable) {
    uint32_t depth;
    Ref backtrace = new_backtrace(thread, ref_class(*throwable), &depth);
    if (!backtrace)
        exception_take(thread);
    set_backtrace(*throwable, backtrace, depth);
}

void stack_trace_reserve(JavaThread *thread, Handle throwable) {
    Ref frames = allocate_array(thread, array_classes[TYPE_LONG], RESERVED_DEPTH);
    Ref backtrace = frames ? add_room_for_mirrors(thread, frames, RESERVED_DEPTH) : 0;
    set_backtrace(*throwable, backtrace, 0);
}

void stack_trace_fill_reserved(JavaThread *thread, Ref throwable) {
    Ref backtrace = GET_REF(throwable, Throwable, backtrace);
    PackedFrame *frames = backtrace_frames(backtrace);
    uint32_t limit = MIN(RESERVED_DEPTH, stack_trace_depth_limit());
    uint32_t depth = record_frames(thread, ref_class(throwable), limit, frames, limit);
    keep_classes(frames, depth, backtrace);
    set_backtrace(throwable, backtrace, depth);
    SET_REF(throwable, Throwable, stackTrace, 0); // makes Throwable read the backtrace
}

// Another thread may refill a throwable at any time, so its depth need not match its backtrace.
static uint32_t backtrace_length(Ref backtrace) {
    if (!backtrace)
        return 0;
    bool has_mirrors = ref_class(backtrace)->layout == LAYOUT_REFERENCE_ARRAY;
    return array_length(has_mirrors ? array_get_ref(backtrace, 0) : backtrace);
}

// Where the throwable was made. NULL if that is unknown or in a hidden frame.
static Method *top_frame(Ref throwable, uint32_t *bci) {
    Ref backtrace = GET_REF(throwable, Throwable, backtrace);
    PackedFrame top = backtrace_length(backtrace) ? backtrace_frames(backtrace)[0] : 0;
    *bci = frame_bci(top);
    return top & BELOW_HIDDEN_FRAME ? NULL : frame_method(top);
}

// The elements of a mirror's `trace_names`.
enum { FILE_NAME, MODULE_NAME, MODULE_VERSION, FIRST_METHOD_NAME };

// Making and interning a string would cost more than all the rest of an element.
static Ref trace_name(JavaThread *thread, const Class *class, size_t index, const char *text) {
    if (!text || thread->exception)
        return 0;
    if (!GET_REF(class_mirror(class), Class, trace_names)) {
        Ref names = natives_new_array(thread, LOADED_CLASS(String), FIRST_METHOD_NAME + class->method_count);
        if (!names)
            return 0;
        SET_REF(class_mirror(class), Class, trace_names, names);
    }
    Ref name = array_get_ref(GET_REF(class_mirror(class), Class, trace_names), index);
    if (!name && (name = natives_interned(thread, text)))
        array_set_ref(GET_REF(class_mirror(class), Class, trace_names), index, name);
    return name;
}

static const char *text_of(const Symbol *symbol) {
    return symbol ? symbol->text : NULL;
}

// The linker's stand-ins are not among their holder's methods.
static Ref method_name(JavaThread *thread, const Method *method) {
    const Class *class = method->holder;
    size_t index = ((uintptr_t)method - (uintptr_t) class->methods) / sizeof(Method);
    return index < class->method_count
               ? trace_name(thread, class, FIRST_METHOD_NAME + index, method->name->text)
               : natives_interned_symbol(thread, method->name);
}

void stack_trace_describe(JavaThread *thread, Handle element, const Method *method, uint32_t bci) {
    const Class *class = method->holder;
    const Module *module = class_module(class);
    Ref loader = class_loader_object(class);
    SET_REF(*element, StackTraceElement, classLoaderName, loader ? GET_REF(loader, ClassLoader, name) : 0);
    SET_REF(*element, StackTraceElement, declaringClassObject, class_mirror(class));
    SET_REF(*element, StackTraceElement, declaringClass, natives_class_name(thread, class));
    SET_REF(*element, StackTraceElement, methodName, method_name(thread, method));
    SET_REF(*element, StackTraceElement, fileName,
            trace_name(thread, class, FILE_NAME, text_of(class->source_file)));
    SET_REF(*element, StackTraceElement, moduleName,
            trace_name(thread, class, MODULE_NAME, text_of(module->name)));
    SET_REF(*element, StackTraceElement, moduleVersion,
            trace_name(thread, class, MODULE_VERSION, module->version));
    KNOWN_FIELD(int32_t, *element, StackTraceElement, lineNumber) = method_line_number(method, bci);
}

CapturedStack *stack_trace_capture(JavaThread *thread, const JavaThread *target, uint32_t max_depth) {
    uint32_t depth = record_frames(target, NULL, max_depth, NULL, 0);
    CapturedStack *stack = malloc(sizeof(CapturedStack) + depth * sizeof(PackedFrame));
    if (!stack)
        return NULL;
    stack->depth = record_frames(target, NULL, depth, stack->frames, depth);
    for (uint32_t i = 0; i < stack->depth; i++)
        if (unloadable_class(stack->frames[i]))
            handle_new(thread, class_mirror(unloadable_class(stack->frames[i])));
    return stack;
}

Ref stack_trace_elements(JavaThread *thread, CapturedStack *stack) {
    HANDLE_SCOPE(thread);
    Class *class = thread->exception ? NULL : KNOWN_CLASS(thread, StackTraceElement);
    Handle elements = handle_new(thread, natives_new_array(thread, class, (int32_t)stack->depth));
    Ref *element = handle_new(thread, 0);
    for (uint32_t i = 0; i < stack->depth && !thread->exception; i++) {
        if ((*element = allocate_instance(thread, class)))
            stack_trace_describe(thread, element, frame_method(stack->frames[i]),
                                 frame_bci(stack->frames[i]));
        array_set_ref(*elements, i, *element);
    }
    free(stack);
    return thread->exception ? 0 : *elements;
}

BUILTIN(fill_in_stack_trace) {
    stack_trace_fill(thread, &arguments[0].ref);
    return arguments[0];
}

BUILTIN(initialize_elements) {
    Handle elements = &arguments[0].ref;
    Handle backtrace = handle_new(thread, GET_REF(arguments[1].ref, Throwable, backtrace));
    Ref *element = handle_new(thread, 0);
    for (uint32_t i = 0; i < (uint32_t)array_length(*elements) && !thread->exception; i++) {
        PackedFrame frame = i < backtrace_length(*backtrace) ? backtrace_frames(*backtrace)[i] : 0;
        *element = array_get_ref(*elements, i);
        if (frame)
            stack_trace_describe(thread, element, frame_method(frame), frame_bci(frame));
        else
            THROW(thread, IndexOutOfBoundsException, NULL);
    }
    return VALUE_VOID;
}

BUILTIN(describe_null) {
    uint32_t bci;
    const Method *method = options.show_code_details ? top_frame(arguments[0].ref, &bci) : NULL;
    char *text = method && method->code.data ? null_message(method, bci) : NULL;
    Ref message = string_from_utf8(thread, text);
    free(text);
    return value_ref(message);
}

static const Builtin null_builtins[] = {{"getExtendedNPEMessage", "()" J_STRING, describe_null}, {0}};
static const Builtin throwable_builtins[] = {{"fillInStackTrace", "(I)" J_THROWABLE, fill_in_stack_trace},
                                             {0}};
static const Builtin element_builtins[] = {
    {"initStackTraceElements", "([Ljava/lang/StackTraceElement;" J_THROWABLE ")V", initialize_elements}, {0}};

void stack_trace_natives_start(void) {
    builtins_register("java/lang/Throwable", throwable_builtins);
    builtins_register("java/lang/NullPointerException", null_builtins);
    builtins_register("java/lang/StackTraceElement", element_builtins);
}
