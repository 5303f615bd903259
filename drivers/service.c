#include "drivers/service.h"

#define STACK_SIZE (256 * KIB)

Status service_start(Thread **started, const char *name, void (*serve)(void *argument), void *argument) {
    Thread *thread;
    RETURN_IF_FAILED(thread_create(&thread, STACK_SIZE, serve, argument));
    thread->name = name;
    thread_pin(thread);
    if (started)
        *started = thread;
    thread_start(thread);
    return STATUS_OK;
}
