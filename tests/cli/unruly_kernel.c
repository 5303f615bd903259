// Stands in for the JVM, and does what a program with Unsafe could do to the machine.
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/console.h"
#include "drivers/plan9_message.h"
#include "kernel/machine.h"
#include "kernel/panic.h"
#include "kernel/system.h"
#include "kernel/x86_64/device.h"

enum { RESET_CONTROL_PORT = 0xcf9, HARD_RESET = 0x06 };
enum { ROOT_FID = 0, SPARE_FID = INT32_MAX };

// Asks QEMU directly, past the kernel's own checks.
static Status open_on_host(char *path, int flags) {
    static uint32_t fid = SPARE_FID;
    Virtio9p *root_share = virtio_9p_find("0");
    Plan9Message message;
    uint32_t from = ROOT_FID;
    for (const char *name = strtok(path, "/"); name; name = strtok(NULL, "/")) {
        plan9_begin(&message, PLAN9_WALK, from);
        from = ++fid;
        plan9_put32(&message, fid);
        plan9_put16(&message, 1);
        plan9_put_string(&message, name);
        ASSERT(plan9_call(root_share, &message) == STATUS_OK);
    }
    plan9_begin(&message, PLAN9_OPEN, fid);
    plan9_put32(&message, flags);
    return plan9_call(root_share, &message);
}

__attribute__((noinline)) static unsigned recurse(unsigned depth) {
    volatile unsigned kept = depth;
    return depth == UINT32_MAX ? 0 : recurse(depth + 1) + kept;
}

// The fault comes within the terminal's code, under its lock, and not on the first core.
static void show_unreadable_text(UNUSED void *argument) {
    console_write((const void *)SMALL_PAGE_SIZE, 1);
}

static _Noreturn void panic_in_console(void) {
    Thread *thread;
    ASSERT(thread_reserve_core(1) == STATUS_OK &&
           thread_create(&thread, MIB, show_unreadable_text, NULL) == STATUS_OK);
    thread_pin(thread);
    thread_start(thread);
    for (;;)
        thread_park(DEADLINE_NEVER);
}

_Noreturn void program_main(const Launch *launch) {
    const char *action = launch->arguments[0];
    system_print(1, "before\n");
    if (action[0] == '@') // started from a stick
        panic_in_console();
    if (strcmp(action, "panic") == 0)
        panic("as asked");
    if (strcmp(action, "overflow") == 0)
        system_exit((int)recurse(0));
    if (strcmp(action, "poke") == 0)
        *(volatile char *)strtoul(launch->arguments[1], NULL, 0) = 1;
    if (strcmp(action, "power-off") == 0)
        machine_power_off(0);
    while (strcmp(action, "reset") == 0)
        port_write8(RESET_CONTROL_PORT, HARD_RESET);
    system_exit(open_on_host(launch->arguments[1], strcmp(action, "write") == 0 ? O_WRONLY : O_RDONLY));
}
