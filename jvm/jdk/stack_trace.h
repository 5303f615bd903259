// Stack traces. A *backtrace* is the compact record of a stack from which StackTraceElements are made when
// someone asks. It keeps the classes of its methods alive.
#pragma once

#include "jvm/threads/handles.h"

// Throwable.fillInStackTrace. Can collect, but never throws: without room it leaves the trace empty.
void stack_trace_fill(JavaThread *thread, Handle throwable);

// For errors that are made in advance: the first gives the throwable room for a short trace, and the second
// fills that room without allocating.
void stack_trace_reserve(JavaThread *thread, Handle throwable);
void stack_trace_fill_reserved(JavaThread *thread, Ref throwable);

// -XX:MaxJavaStackTraceDepth.
uint32_t stack_trace_depth_limit(void);

// A backtrace of at most `max_depth` frames of `target`, for a thread dump. The world is stopped, or
// `target` is the caller. Never collects; returns NULL when memory has run out.
typedef struct CapturedStack CapturedStack;
CapturedStack *stack_trace_capture(JavaThread *thread, const JavaThread *target, uint32_t max_depth);
// Turns it into a StackTraceElement[], in the handle scope of the capture. Can collect. Frees the capture,
// and does nothing else if an exception is pending.
Ref stack_trace_elements(JavaThread *thread, CapturedStack *stack);

// Fills in a StackTraceElement. Can collect.
void stack_trace_describe(JavaThread *thread, Handle element, const Method *method, uint32_t bci);
