#include "drivers/stick/start.h"

#include <string.h>
#include <unistd.h>

#include "drivers/console.h"
#include "drivers/keyboard.h"
#include "drivers/launcher_channel.h"
#include "drivers/results.h"
#include "drivers/self_check.h"
#include "drivers/stick/ending.h"
#include "drivers/stick/files.h"
#include "drivers/stick/settings.h"
#include "drivers/stick/sweep.h"
#include "drivers/stick/text.h"
#include "drivers/stick/time_limit.h"
#include "kernel/clock.h"
#include "kernel/files/memory.h"
#include "kernel/panic.h"
#include "kernel/physical.h"
#include "kernel/uptime.h"

static StickSettings settings;

// NULL if the stick lacks the file.
static char *read_text(const char *stick_path, size_t *size) {
    const BootFile *file = stick_find_file(stick_path);
    if (!file || file->is_directory)
        return NULL;
    *size = file->size;
    char *text = text_decode(physical_to_pointer(file->contents), size);
    if (!text)
        panic_out_of_memory();
    return text;
}

unsigned devices_cpu_limit(void) {
    settings_parse(&settings, read_text(STICK_SETTINGS, &(size_t){0}) ?: "");
    return settings.cpu_limit ?: CPU_LIMIT;
}

static void refuse_if(bool is_wrong, const char *reason) {
    if (!is_wrong)
        return;
    system_print(STDERR_FILENO, "ibrik: %s\n", reason);
    system_exit(1);
}

// Returns whether there was memory for them all.
static bool start_files(const Launch *launch) {
    FileSystem *working_directory = memory_create_file_system(0777);
    files_mount("/", stick_files_create(), false);
    files_mount("/" STICK_PROGRAM, working_directory, true);
    files_start(launch);
    Status status = stick_files_move_program(working_directory);
    results_start(&(ResultsSettings){working_directory, STICK_RESULTS, settings.save_interval * SECOND});
    return status == STATUS_OK;
}

static void record_and_send(int descriptor, const void *bytes, size_t size) {
    ending_record_output(descriptor, bytes, size);
    launcher_channel_write(descriptor, bytes, size);
}

static void open_streams(LauncherRole role) {
    if (role == LAUNCHER_AS_STREAMS) {
        launcher_channel_open_streams(ending_record_output);
        return;
    }
    console_copy_output(role == LAUNCHER_WITH_DISPLAY ? record_and_send : ending_record_output);
    if (console_start(CONSOLE_AS_STANDARD_STREAMS) != STATUS_OK)
        panic_out_of_memory();
    if (settings.shows_view)
        console_show_view();
}

static void mention_missing_cores(void) {
    unsigned expected = MIN(madt.cpu_count, settings.cpu_limit ?: CPU_LIMIT);
    if (cpu_count() < expected)
        system_print(STDERR_FILENO, "ibrik: only %u of the %u cores have started\n", cpu_count(), expected);
}

// The JVM reads the file itself, and so can say in which line a mistake is.
static void name_arguments(Launch *launch) {
    static char *arguments[] = {"@/" STICK_ARGUMENTS, NULL};
    size_t size;
    const char *text = read_text(STICK_ARGUMENTS, &size);
    refuse_if(!text,
              "the stick has no file " STICK_ARGUMENTS " (Windows may hide a second .txt in its name)");
    stick_files_replace(STICK_ARGUMENTS, text, size);
    launch->arguments = arguments;
    launch->argument_count = 1;
}

// As in a sweep on the user's computer, the program's input is empty.
static void begin_run(char *runs, Launch *launch) {
    bool is_any_left;
    refuse_if(sweep_begin_run(runs, launch, &is_any_left) != STATUS_OK,
              "the sweep stops here, because it cannot note on the stick which run is next");
    if (!is_any_left)
        ending_finish_sweep();
    ending_continue_sweep();
    file_close(STDIN_FILENO);
    refuse_if(file_open("/dev/null", O_RDONLY, 0, &(int){0}) != STATUS_OK, "cannot open /dev/null");
}

void stick_start(Launch *launch, LauncherRole role) {
    *launch = (Launch){.environment = settings.environment,
                       .java_home = "/" STICK_JDK,
                       .working_directory = "/" STICK_PROGRAM,
                       .user_id = STICK_USER,
                       .group_id = STICK_USER,
                       .umask = 022};
    bool has_all_files = start_files(launch);
    open_streams(role);
    ending_prepare(&settings, role);
    refuse_if(!handover.first_file,
              "this medium has no folder `" STICK_OWN "`; `ibrik image` makes a whole stick");
    refuse_if(!has_all_files, "the files in the stick's folder `" STICK_PROGRAM "` do not fit in memory");
    refuse_if(*settings.error, settings.error);
    mention_missing_cores();
    if (settings.checks_itself) {
        self_check_print();
        system_exit(0);
    }
    name_arguments(launch);
    char *runs = read_text(STICK_RUNS, &(size_t){0});
    if (runs)
        begin_run(runs, launch);
    if (role != LAUNCHER_AS_STREAMS)
        keyboard_settle();
    uptime_restart();
    if (settings.timeout && time_limit_start(settings.timeout) != STATUS_OK)
        panic_out_of_memory();
}
