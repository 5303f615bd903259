// java.lang.StackWalker. The JDK consumes frames in batches, inside a call back from callStackWalk. The
// *anchor* that it hands back for each further batch is the address of a Cursor in that function's C frame.
#include "jvm/classfile/names.h"
#include "jvm/interpreter/stack_walk.h"
#include "jvm/invoke/member_name.h"
#include "jvm/jdk/natives.h"
#include "jvm/jdk/stack_trace.h"

// The modes of java.lang.StackStreamFactory.
enum {
    FILL_CLASS_REFS_ONLY = 0x2,
    GET_CALLER_CLASS = 0x4,
    SHOW_HIDDEN_FRAMES = 0x20,
    FILL_LIVE_STACK_FRAMES = 0x100,
};

typedef struct {
    StackWalk walk;
    bool has_frame; // whether `walk` is at a frame, which is the next to hand over
    int64_t mode;
} Cursor;

static void advance(Cursor *cursor) {
    cursor->has_frame = stack_walk_next(&cursor->walk);
}

static bool is_walker(const Class *class) {
    const Class *base = LOADED_CLASS(AbstractStackWalker);
    return class == LOADED_CLASS(StackWalker) || class == base || class->super == base;
}

static bool is_shown(const Cursor *cursor) {
    return !(cursor->walk.method->flags & METHOD_HIDDEN) ||
           (cursor->mode & (SHOW_HIDDEN_FRAMES | GET_CALLER_CLASS)) == SHOW_HIDDEN_FRAMES;
}

static void store_frame(const Cursor *cursor, Ref frames, int32_t index) {
    if (cursor->mode & FILL_CLASS_REFS_ONLY) {
        array_set_ref(frames, index, class_mirror(cursor->walk.method->holder));
        return;
    }
    Ref info = array_get_ref(frames, index);
    member_name_set_method(GET_REF(info, StackFrameInfo, memberName), cursor->walk.method);
    KNOWN_FIELD(int32_t, info, StackFrameInfo, bci) = (int32_t)cursor->walk.bci;
}

// Returns the index after the last frame. Never collects.
static int32_t fill_batch(Cursor *cursor, int32_t batch_size, int32_t start, Ref frames) {
    int32_t index = start, end = MIN(start + batch_size, array_length(frames));
    for (; cursor->has_frame && index < end; advance(cursor))
        if (is_shown(cursor))
            store_frame(cursor, frames, index++);
    return index;
}

static bool check_mode(JavaThread *thread, const Cursor *cursor) {
    if (cursor->mode & FILL_LIVE_STACK_FRAMES)
        THROW(thread, UnsupportedOperationException, "Ibrik does not support LiveStackFrame");
    else if ((cursor->mode & GET_CALLER_CLASS) && cursor->has_frame &&
             (cursor->walk.method->flags & METHOD_CALLER_SENSITIVE))
        THROW(thread, UnsupportedOperationException,
              "StackWalker::getCallerClass called from @CallerSensitive '%s' method",
              names_method(cursor->walk.method).text);
    return !thread->exception;
}

BUILTIN(call_stack_walk) {
    Cursor cursor = {.walk = stack_walk_start(thread), .mode = arguments[1].l};
    Value skip_count = arguments[3], batch_size = arguments[4], start = arguments[5];
    do
        advance(&cursor);
    while (cursor.has_frame && is_walker(cursor.walk.method->holder));
    for (int32_t i = 0; i < skip_count.i && cursor.has_frame; i++)
        advance(&cursor);
    if (!check_mode(thread, &cursor))
        return VALUE_VOID;
    int32_t end = fill_batch(&cursor, batch_size.i, start.i, arguments[6].ref);
    return CALL_KNOWN(thread, AbstractStackWalker, doStackWalk, arguments[0], value_long((intptr_t)&cursor),
                      skip_count, batch_size, start, value_int(end));
}

BUILTIN(fetch_stack_frames) {
    return value_int(fill_batch((Cursor *)arguments[3].l, arguments[5].i, arguments[6].i, arguments[7].ref));
}

BUILTIN(initialize_element) {
    Ref info = arguments[1].ref;
    stack_trace_describe(thread, &arguments[0].ref,
                         member_name_method(GET_REF(info, StackFrameInfo, memberName)),
                         KNOWN_FIELD(int32_t, info, StackFrameInfo, bci));
    return VALUE_VOID;
}

static const Builtin walker_builtins[] = {
    {"callStackWalk", "(JIII[" J_OBJECT ")" J_OBJECT, call_stack_walk},
    {"fetchStackFrames", "(JJII[" J_OBJECT ")I", fetch_stack_frames},
    {0},
};
static const Builtin element_builtins[] = {
    {"initStackTraceElement", "(Ljava/lang/StackTraceElement;Ljava/lang/StackFrameInfo;)V",
     initialize_element},
    {0},
};

void stack_walker_natives_start(void) {
    builtins_register("java/lang/StackStreamFactory$AbstractStackWalker", walker_builtins);
    builtins_register("java/lang/StackTraceElement", element_builtins);
}
