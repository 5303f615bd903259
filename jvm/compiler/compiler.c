// The queue of compilations, the thread that serves it, and the installing of its results.
#include "jvm/compiler/compiler.h"

#include "jvm/classfile/names.h"
#include "jvm/compiler/code_cache.h"
#include "jvm/compiler/compilation.h"
#include "jvm/compiler/stubs.h"
#include "jvm/heap/fatal.h"
#include "jvm/interpreter/hot_code.h"
#include "jvm/linker/loader.h"
#include "jvm/options/options.h"
#include "jvm/threads/control.h"
#include "kernel/clock.h"
#include "kernel/fault.h"
#include "kernel/list.h"
#include "kernel/system.h"

#include <stdio.h>
#include <stdlib.h>

enum { LOOP_ROUNDS_PER_CALL = 4, COMPILER_STACK_SIZE = 1 * MIB };

// A counter's `e` says how its compilation stands.
enum { NOT_REQUESTED, REQUESTED, REFUSED };

typedef struct {
    ListNode node;
    const Code *source;
    Instruction *counter;
    Ref *mirror; // keeps the method's class alive
} Request;

// Guards the queue, and the entries and counters that lead to compiled code.
static SpinLock lock;
static List queue;
static Thread *compiler_thread;

static uint64_t total_time;

bool compiler_is_enabled(void) {
    return !options.interpret_only;
}

int32_t compiler_call_threshold(void) {
    return (int32_t)options.compile_threshold;
}

int32_t compiler_loop_threshold(void) {
    return (int32_t)options.compile_threshold * LOOP_ROUNDS_PER_CALL;
}

uint64_t compiler_total_time(void) {
    return __atomic_load_n(&total_time, __ATOMIC_RELAXED);
}

void compiler_start(void) {
    if (options.is_set.compiler_core && thread_reserve_core((unsigned)options.compiler_core))
        fatal_at_start("-XX:CompilerCore must name one of at least two cores, counted from 0; there are %u",
                       cpu_count());
    if (compiler_is_enabled() && (code_cache_start(options.reserved_code_cache_size) || stubs_start()))
        fatal_at_start("Could not reserve enough space for the code cache");
    fault_on_null(compiled_null_detour);
}

static void retire_entry(Method *method) {
    CompiledCode *old = code_cache_find((uintptr_t)method->compiled_entry);
    method->compiled_entry = stubs.call_interpreter;
    if (old)
        old->is_retired = true;
}

void compiler_retire(Method *method) {
    SPIN_GUARD(&lock);
    retire_entry(method);
    method->entry = method->translation->newest->instructions;
}

static void set_loop_code(Instruction *counter, CompiledCode *code) {
    if (counter->compiled)
        counter->compiled->is_retired = true;
    __atomic_store_n(&counter->compiled, code, __ATOMIC_RELEASE); // partner: slow_wants_compiling
    counter->number = 0;
}

void compiler_retire_loop(Instruction *counter) {
    SPIN_GUARD(&lock);
    set_loop_code(counter, NULL);
}

static void install(CompiledCode *code, Instruction *counter) {
    SPIN_GUARD(&lock);
    Method *method = code->source->scopes[0].method;
    Loader *loader = method->holder->loader;
    if (!loader->is_permanent && !loader->has_compiled_code)
        loader->has_compiled_code = arena_on_destroy(&loader->arena, code_cache_free_code_of, loader);
    counter->e = NOT_REQUESTED;
    if (code->loop) {
        set_loop_code(counter, code);
    } else if (!code->source->is_superseded) {
        retire_entry(method);
        __atomic_store_n(&method->compiled_entry, code->start, __ATOMIC_RELEASE); // partner: its callers
        __atomic_store_n(&method->entry, &code->entry, __ATOMIC_RELEASE);
    } else {
        code->is_retired = true;
    }
}

// In the manner of HotSpot's -XX:+PrintCompilation.
static void report(const Request *request, const CompiledCode *code, const char *refusal) {
    static unsigned count;
    const Method *method = request->source->scopes[0].method;
    bool is_loop = request->counter != request->source->instructions;
    char place[32] = "";
    if (is_loop)
        snprintf(place, sizeof place, " @ %u", code_outermost_bci(request->source, request->counter));
    char outcome[128];
    if (code)
        snprintf(outcome, sizeof outcome, "%u bytes of code at %p", code->size, (void *)code->start);
    else
        snprintf(outcome, sizeof outcome, "COMPILE SKIPPED: %s", refusal);
    system_print(1, "%7lu %5u %c  %s::%s%s (%u bytes)   %s\n", clock_monotonic() / MILLISECOND,
                 __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED), is_loop ? '%' : ' ',
                 names_class(method->holder).text, method->name->text, place, method->code.length, outcome);
}

// Compiling touches no object, so collections go on meanwhile.
static void serve(Request *request) {
    const char *refusal;
    uint64_t start = clock_monotonic();
    CompiledCode *code = compile(request->source, request->counter, &refusal);
    __atomic_add_fetch(&total_time, clock_monotonic() - start, __ATOMIC_RELAXED);
    if (options.print_compilation)
        report(request, code, refusal);
    if (code)
        install(code, request->counter);
    else
        request->counter->e = REFUSED;
    hot_code_unpin(request->source);
    root_remove(&roots_strong, request->mirror);
    free(request);
    if (hot_code_wants_sweep() && !options.is_set.compiler_core) // which would interrupt isolated cores
        code_cache_sweep();
}

static void serve_queue(UNUSED void *argument) {
    for (;;) {
        spin_lock(&lock);
        ListNode *node = list_take_first(&queue);
        spin_unlock(&lock);
        if (node)
            serve(CONTAINER_OF(node, Request, node));
        else
            thread_park(DEADLINE_NEVER);
    }
}

// A short program never needs the thread.
static bool enqueue(Request *request) {
    SPIN_GUARD(&lock);
    if (!compiler_thread) {
        if (thread_create(&compiler_thread, COMPILER_STACK_SIZE, serve_queue, NULL))
            return false;
        thread_pin(compiler_thread);
        compiler_thread->name = "compiler";
        thread_start(compiler_thread);
    }
    list_append(&queue, &request->node);
    thread_unpark(compiler_thread);
    return true;
}

void compiler_request(JavaThread *thread, const Code *source, const Instruction *counter) {
    Instruction *mutable_counter = (Instruction *)counter;
    if (counter->e != NOT_REQUESTED ||
        !__sync_bool_compare_and_swap(&mutable_counter->e, NOT_REQUESTED, REQUESTED))
        return;
    Request *request = malloc(sizeof *request);
    Ref *mirror = request ? root_add(&roots_strong, *source->scopes[0].method->holder->mirror) : NULL;
    if (!mirror) {
        free(request);
        mutable_counter->e = NOT_REQUESTED;
        return;
    }
    *request = (Request){.source = source, .counter = mutable_counter, .mirror = mirror};
    hot_code_pin(source);
    if (options.background_compilation && enqueue(request))
        return;
    java_thread_enter_native(thread);
    serve(request);
    java_thread_leave_native(thread);
    control_wait_while_suspended(thread); // or a loop would go round once more after Thread.suspend
}
