// What the files of this folder share. Unless it says otherwise, a function here can collect, and returns
// null with an exception pending if it fails.
#pragma once

#include "jvm/heap/allocate.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/mirror.h"
#include "jvm/runtime/exceptions.h"

#define BUILTIN(name) static Value name(UNUSED JavaThread *thread, UNUSED Value *arguments)

// Each registers the builtins of its file.
void access_control_natives_start(void);
void array_natives_start(void);
void caller_natives_start(void);
void class_natives_start(void);
void class_nesting_natives_start(void);
void constant_pool_natives_start(void);
void object_natives_start(void);
void operating_system_natives_start(void);
void perf_natives_start(void);
void reflection_natives_start(void);
void reflective_call_natives_start(void);
void signal_natives_start(void);
void stack_trace_natives_start(void);
void stack_walker_natives_start(void);
void system_natives_start(void);
void thread_natives_start(void);

// The body of a method that has nothing to do here.
Value natives_do_nothing(JavaThread *thread, Value *arguments);

// Throws NullPointerException for null.
static inline bool natives_require(JavaThread *thread, Ref object) {
    if (UNLIKELY(!object))
        THROW(thread, NullPointerException, NULL);
    return object != 0;
}

// A result of type Class: null for NULL.
static inline Value value_mirror(const Class *class) {
    return value_ref(class ? class_mirror(class) : 0);
}

// Absent text or bytes give null. So does a pending exception, so that a run of calls needs only one check.
Ref natives_interned(JavaThread *thread, const char *text);
Ref natives_interned_symbol(JavaThread *thread, const Symbol *symbol);
Ref natives_byte_array(JavaThread *thread, Bytes bytes);
// Class.getName.
Ref natives_class_name(JavaThread *thread, const Class *class);
// `component` may be NULL, after a failed load.
Ref natives_new_array(JavaThread *thread, Class *component, int32_t length);

// Stores `element`, which is evaluated first, so it may be a call that collects.
#define SET_ELEMENT(array, index, element)        \
    do {                                          \
        Ref new_element = (element);              \
        array_set_ref(array, index, new_element); \
    } while (0)

// Objects gathered for an array whose length is not known in advance. Ready to use when zeroed.
typedef struct {
    Handle *items;
    uint32_t count, capacity;
    bool has_failed;
} ObjectList;

// Makes a handle in the current scope. Never collects or throws.
void object_list_add(JavaThread *thread, ObjectList *list, Ref object);
// Frees the list. Returns null if an exception is pending.
Ref object_list_finish(JavaThread *thread, ObjectList *list, Class *component);
