#include "drivers/stick/ending.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "drivers/console.h"
#include "drivers/launcher_channel.h"
#include "drivers/results.h"
#include "drivers/stick/sweep.h"
#include "drivers/stick/time_limit.h"
#include "kernel/panic.h"
#include "kernel/thread.h"
#include "kernel/x86_64/port.h"
#include "kernel/x86_64/power.h"

static LauncherRole launcher_role;
static bool powers_off;
static atomic_bool has_status, has_bad_arguments;
static const char *panic_outcome;

// Goes wherever the program's errors go, but is no part of its results.
static Status show(UNUSED CharacterDevice *device, const void *bytes, size_t size) {
    console_write(bytes, size);
    if (launcher_role != LAUNCHER_ABSENT)
        launcher_channel_write(STDERR_FILENO, bytes, size);
    return STATUS_OK;
}

static void say(const char *text) {
    show(NULL, text, strlen(text));
}

void ending_record_output(int descriptor, const void *bytes, size_t size) {
    static const char complaint[] = "/" STICK_ARGUMENTS ", line ";
    static atomic_bool has_lost_output;
    if (descriptor == STDERR_FILENO && size > strlen(complaint) &&
        !memcmp(bytes, complaint, strlen(complaint)))
        has_bad_arguments = true;
    if (results_append(descriptor == STDERR_FILENO ? RESULT_ERRORS : RESULT_OUTPUT, bytes, size) !=
            STATUS_OK &&
        !atomic_exchange(&has_lost_output, true))
        say("\nibrik: memory is full, so some of the output will not be saved\n");
}

static void record_status(int status) {
    char text[32];
    int size =
        snprintf(text, sizeof text, "%d\n%s", status, time_limit_allow_saving() ? RESULT_TIMED_OUT "\n" : "");
    if (!atomic_exchange(&has_status, true))
        results_append(RESULT_STATUS, text, size);
}

static void wait_for_enter(int status_without_it) {
    if (launcher_role == LAUNCHER_WITH_DISPLAY)
        launcher_channel_send_waiting(status_without_it);
    console_wait_for_enter(DEADLINE_NEVER);
}

// The user may put the stick back, or make room on it at another computer.
static void save_or_keep_on_screen(void) {
    static CharacterDevice screen = {.write = show};
    Status status;
    for (bool is_first = true; (status = results_save()) != STATUS_OK; is_first = false) {
        time_limit_cancel();
        if (is_first)
            results_show_unsaved(&screen);
        if (status == ENOSPC)
            say("\n`ibrik image --room SIZE` makes a stick with more room.\n");
        if (launcher_role == LAUNCHER_AS_STREAMS) {
            power_ending = POWER_OFF;
            system_stop(1);
        }
        say("\nNot all results are saved. Enter tries again, and Page Up scrolls back.\n"
            "To give them up, turn the machine off.\n");
        wait_for_enter(1);
    }
    time_limit_cancel();
}

// A mistake in the arguments would fail every run, each too quickly to read.
static void finish(int status) {
    record_status(status);
    if (power_ending == POWER_RESTART && has_bad_arguments && status == 1) {
        power_ending = POWER_STAY_ON;
        sweep_forget_run();
    }
    save_or_keep_on_screen();
    if (power_ending == POWER_RESTART)
        return;
    console_print("\nThe program has ended with status %d. Its results are in " STICK_RESULTS
                  "/%04u on the stick.\n",
                  status, results_folder_number());
    if (launcher_role != LAUNCHER_AS_STREAMS && !powers_off) {
        console_print("Enter powers off, and Page Up scrolls back.\n");
        wait_for_enter(status);
    }
    power_ending = POWER_OFF;
}

static void save_after_panic(int status) {
    if (panic_has_begun() && !has_status) {
        panic_outcome =
            "The results could not be saved: the panic came within a save, or a lock that saving needs.\n";
        record_status(status);
        time_limit_cancel(); // its interrupt would only halt this core
        Status saved = results_save_after_panic();
        if (saved != EBUSY)
            panic_outcome = saved == STATUS_OK
                                ? "The results so far are on the stick.\n"
                                : "The results could not be saved: the stick is full, missing or failing.\n";
    }
}

// A hook of its own, since the save may end in a second panic. Unless a sweep goes on, this stays on the
// screen.
static void show_panic_outcome(UNUSED int status) {
    if (panic_outcome)
        panic_write(panic_outcome, strlen(panic_outcome));
    time_limit_cancel();
}

void ending_prepare(const StickSettings *settings, LauncherRole role) {
    launcher_role = role;
    powers_off = settings->powers_off;
    power_ending = POWER_STAY_ON;
    system_before_exit(finish);
    system_on_exit(show_panic_outcome);
    system_on_exit(save_after_panic);
}

void ending_continue_sweep(void) {
    power_ending = POWER_RESTART;
    if (launcher_role != LAUNCHER_ABSENT)
        launcher_channel_send_restart();
}

_Noreturn void ending_finish_sweep(void) {
    say("The sweep has no run left. `ibrik report` reads its results.\n");
    power_ending = POWER_OFF;
    system_stop(0);
}
