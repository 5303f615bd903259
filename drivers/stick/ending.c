#include "drivers/stick/ending.h"

#include "drivers/console.h"
#include "kernel/thread.h"
#include "kernel/x86_64/power.h"

static bool waits_for_key;

static void finish(int status) {
    if (waits_for_key) {
        console_print("\nThe program has ended with status %d. Press Enter to power off.\n", status);
        console_wait_for_enter(DEADLINE_NEVER);
    }
    power_ending = POWER_OFF;
}

void ending_prepare(const StickSettings *settings, LauncherRole role) {
    waits_for_key = role != LAUNCHER_AS_STREAMS && !settings->powers_off;
    power_ending = POWER_STAY_ON;
    system_before_exit(finish);
}
