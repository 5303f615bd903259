#include "drivers/stick/start.h"

#include <string.h>

#include "drivers/console.h"
#include "drivers/launcher_channel.h"
#include "drivers/stick/ending.h"
#include "drivers/stick/files.h"
#include "drivers/stick/settings.h"
#include "drivers/stick/text.h"
#include "kernel/files/memory.h"
#include "kernel/panic.h"
#include "kernel/physical.h"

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
    if (handover.first_file)
        settings_parse(&settings, read_text(STICK_SETTINGS, &(size_t){0}) ?: "");
    return settings.cpu_limit ?: CPU_LIMIT;
}

static _Noreturn void refuse(const char *reason) {
    system_print(2, "ibrik: %s\n", reason);
    system_exit(1);
}

static FileSystem *mount_files(Launch *launch) {
    FileSystem *working_directory = memory_create_file_system(0777);
    files_mount("/", stick_files_create(), false);
    files_mount("/" STICK_PROGRAM, working_directory, true);
    files_start(launch);
    return working_directory;
}

// The JVM reads the file itself, and so can say in which line a mistake is.
static void name_arguments(Launch *launch) {
    static char *arguments[] = {"@/" STICK_ARGUMENTS, NULL};
    size_t size;
    const char *text = read_text(STICK_ARGUMENTS, &size);
    if (!text)
        refuse("the stick has no file " STICK_ARGUMENTS
               " (Windows may have hidden a second .txt in its name)");
    stick_files_replace(STICK_ARGUMENTS, text, size);
    launch->arguments = arguments;
    launch->argument_count = 1;
}

static void open_streams(LauncherRole role) {
    if (role == LAUNCHER_AS_STREAMS)
        launcher_channel_open_streams();
    else if (console_start(CONSOLE_AS_STANDARD_STREAMS) != STATUS_OK)
        panic_out_of_memory();
    if (role == LAUNCHER_WITH_DISPLAY)
        console_copy_output(launcher_channel_write);
}

void stick_start(Launch *launch, LauncherRole role) {
    *launch = (Launch){.environment = settings.environment,
                       .java_home = "/" STICK_JDK,
                       .working_directory = "/" STICK_PROGRAM,
                       .user_id = STICK_USER,
                       .group_id = STICK_USER,
                       .umask = 022};
    open_streams(role);
    ending_prepare(&settings, role);
    if (settings.shows_view && role != LAUNCHER_AS_STREAMS)
        console_show_view();
    if (stick_files_move_program(mount_files(launch)) != STATUS_OK)
        refuse("the files in the stick's folder " STICK_PROGRAM " do not fit in memory");
    if (!handover.first_file)
        refuse("the medium that Ibrik started from has no folder " STICK_OWN
               "; `ibrik image` makes a whole stick");
    if (*settings.error)
        refuse(settings.error);
    name_arguments(launch);
}
