#include "tools/image/image.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "boot/layout.h"
#include "tools/host.h"
#include "tools/image/disk.h"
#include "tools/image/libraries.h"
#include "tools/image/mtools.h"
#include "tools/image/program.h"
#include "tools/image/room.h"
#include "tools/image/runtime.h"
#include "tools/image/texts.h"

static bool holds_results(const char *volume) {
    Words paths = mtools_list(volume, STICK_RESULTS);
    bool holds = paths.count > 1 || (paths.count == 1 && strcmp(paths.items[0], SWEEP_PLAN) != 0);
    words_destroy(&paths);
    return holds;
}

void image_check_output(const ImageRequest *request) {
    const char *path = request->output;
    struct stat attributes;
    if (stat(path, &attributes) != 0) {
        if (errno != ENOENT || !*path || access(dirname(strdupa(path)), W_OK) != 0)
            fail("cannot write '%s': %s", path, strerror(errno));
        return;
    }
    if (!S_ISREG(attributes.st_mode))
        fail("%s is not a file. Make the image as a file, and then write that to the stick", path);
    if (access(path, W_OK) != 0)
        fail("cannot write %s: %s", path, strerror(errno));
    const char *volume = disk_find_volume(path);
    if (!volume && attributes.st_size > 0)
        fail("%s exists, and is not one of Ibrik's images; choose another name, or delete it", path);
    if (volume && !request->may_lose_results && holds_results(volume))
        fail("%s holds results. Copy them out with `ibrik results`, and then give --force", path);
}

static Status list_directory(const char *path, OptionsDirectoryVisitor *visit, void *argument) {
    DIR *directory = opendir(path);
    if (!directory)
        return errno;
    for (const struct dirent *entry; (entry = readdir(directory));)
        visit(argument, entry->d_name, 0);
    closedir(directory);
    return STATUS_OK;
}

// In the PC's environment, and not in this one.
static void parse_java_arguments(Options *parsed, const ImageRequest *request) {
    Words words = {0};
    if (request->is_isolated) // the PC counts the cores that are left
        words_add(&words, "-XX:CompilerCore=0");
    for (char **argument = *request->arguments ? request->arguments : (char *[]){"-version", NULL}; *argument;
         argument++)
        words_add(&words, "%s", *argument);
    OptionsHost host = {host_java_home(), request->variables.items, read_whole_file, list_directory};
    if (options_parse(parsed, &host, (int)words.count, words.items))
        return;
    for (char **argument = words.items; *argument; argument++)
        if (strstr(parsed->error, *argument) && image_take_option(&(ImageRequest){0}, &(char **){argument}))
            fail("%s must come before the Java arguments", *argument);
    fprintf(stderr, "%s\n", parsed->error);
    exit(EXIT_FAILURE);
}

static size_t total_size(const Contents *contents) {
    size_t size = 0;
    for (size_t i = 0; i < contents->count; i++)
        size += contents->items[i]->size;
    return size;
}

static void add_program(Contents *contents, const ImageRequest *request, const Options *parsed) {
    contents_add_folder(contents, STICK_PROGRAM);
    contents_add_folder(contents, STICK_FILES);
    for (size_t i = 0; i < request->added_paths.count; i++)
        contents_show(contents, request->added_paths.items[i], request->added_paths.items[i], NULL);
    program_add(contents, parsed);
}

static void add_own_files(Contents *contents, const ImageRequest *request, const Options *parsed) {
    contents_add(contents, STICK_LOADER, request->kernel ?: host_companion_file("ibrik.efi"));
    contents_add_text(contents, STICK_ARGUMENTS, texts_arguments(parsed));
    contents_add_text(contents, STICK_SETTINGS, texts_settings(request));
    contents_add_text(contents, "README.txt", texts_read_me());
    contents_add_folder(contents, STICK_RESULTS);
    if (!contents_has(contents, STICK_FILES "/etc/passwd"))
        contents_add_text(contents, STICK_FILES "/etc/passwd", texts_users());
    if (request->runs) {
        contents_add_text(contents, STICK_RUNS, request->runs);
        contents_add_text(contents, STICK_RESULTS "/" SWEEP_PLAN, request->plan);
    }
}

void image_create(const ImageRequest *request) {
    Options parsed;
    parse_java_arguments(&parsed, request);
    Contents contents;
    contents_create(&contents);
    contents.leave_out = realpath(request->output, NULL);
    add_program(&contents, request, &parsed);
    size_t program_size = total_size(&contents);
    char *references = runtime_add(&contents, &parsed, request->takes_all_modules);
    size_t room = request->room ?: room_choose(&parsed, program_size, references) + request->room_for_runs;
    libraries_add(&contents, parsed.java_home);
    notices_add(&contents);
    add_own_files(&contents, request, &parsed);

    size_t size = disk_create(contents.leave_out ?: request->output, &contents, room);
    program_mention_missing_files(&contents, &parsed, request->added_paths.count > 0);
    printf("%s: %zuM, with room for %zuM of results\n", request->output, size / MIB, room / MIB);
    options_destroy(&parsed);
}
