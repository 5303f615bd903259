#include "tools/image/program.h"

#include <ctype.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "boot/layout.h"
#include "tools/host.h"
#include "tools/image/fat_names.h"
#include "tools/image/helper.h"

static bool has_left_out_files;

static bool matches(const char *pattern, const char *path) {
    return fnmatch(pattern, path, 0) == 0;
}

static bool is_class_or_service(const char *path) {
    bool is_wanted = matches("*.class", path) || matches("META-INF/services/*", path);
    has_left_out_files |= !is_wanted && !matches("*.java", path) && !matches("*.img", path);
    return is_wanted;
}

static bool is_library(const char *path) {
    return !strchr(path, '/') && (matches("*.so", path) || matches("*.so.*", path));
}

// As for `java`, a module path's folder holds jars and modules' folders, or is a module itself.
static bool is_part_of_module(const char *path) {
    return (!strchr(path, '/') && matches("*.jar", path)) || is_class_or_service(path);
}

// The working directory is the default class path. It is often a home folder, full of what should stay there.
static bool holds_working_directory(const char *path) {
    char *folder = realpath(path, NULL), *working_directory = realpath(".", NULL);
    bool holds = folder && working_directory && path_is_within(working_directory, folder);
    free(folder);
    free(working_directory);
    return holds;
}

// Joins continued lines and drops carriage returns (the JAR File Specification, "Name-Value pairs").
static void unfold(char *manifest) {
    char *end = manifest;
    for (const char *next = manifest; *next; next++) {
        if (next[0] == '\n' && next[1] == ' ')
            next++;
        else if (*next != '\r')
            *end++ = *next;
    }
    *end = '\0';
}

// NULL if the jar has none. unzip takes a name for a pattern, so it gets the file by another.
static char *read_manifest_class_path(const char *jar) {
    static const char name[] = "\nClass-Path: ";
    FILE *file = fopen(jar, "r");
    if (!file)
        return NULL;
    Helper helper = {.package = "unzip"};
    helper_try(&helper, COMMAND("unzip", "-p", "-C", descriptor_path(fileno(file)), "META-INF/MANIFEST.MF"));
    fclose(file);
    char *manifest = text_format("\n%s\n", helper.output);
    unfold(manifest);
    char *value = strcasestr(manifest, name), *main_section_end = strstr(manifest, "\n\n");
    if (!value || (main_section_end && value > main_section_end))
        return NULL;
    value += strlen(name);
    return strsep(&value, "\n");
}

static char *path_of_url(char *url) {
    char *path = url + (strncmp(url, "file:", strlen("file:")) == 0 ? strlen("file:") : 0), *end = path;
    for (const char *next = path; *next; next++) {
        bool is_escape = *next == '%' && isxdigit((uint8_t)next[1]) && isxdigit((uint8_t)next[2]);
        *end++ = (char)(is_escape ? strtol((char[]){next[1], next[2], '\0'}, NULL, 16) : *next);
        next += is_escape ? 2 : 0;
    }
    *end = '\0';
    return path;
}

static char *beside(const char *file, const char *path) {
    return *path == '/' ? text_format("%s", path) : text_format("%s/%s", dirname(strdupa(file)), path);
}

// Here a manifest's paths start beside the jar that a link leads to. On the stick the link has become the
// jar.
static void add_class_path_entry(Contents *contents, Words *seen, const char *path, const char *host_path) {
    char *real_path = realpath(host_path, NULL);
    if (!real_path) // which a class path allows
        return;
    char *stick_path = contents_stick_path(contents, path);
    for (size_t i = 0; i < seen->count; i++)
        if (!strcmp(seen->items[i], stick_path))
            return;
    words_add(seen, "%s", stick_path);
    contents_show(contents, path, host_path, holds_working_directory(host_path) ? is_class_or_service : NULL);
    char *urls = path_is_folder(real_path) ? NULL : read_manifest_class_path(real_path);
    for (char *url; (url = strsep(&urls, " "));) {
        const char *named = path_of_url(url);
        if (*named)
            add_class_path_entry(contents, seen, beside(path, named), beside(real_path, named));
    }
}

static Words split_paths(const char *list) {
    Words paths = {0};
    for (char *rest = list ? strdupa(list) : NULL, *path; (path = strsep(&rest, ":"));)
        words_add(&paths, "%s", *path ? path : ".");
    return paths;
}

static void add_class_path(Contents *contents, const char *list) {
    Words paths = split_paths(list), seen = {0};
    for (size_t i = 0; i < paths.count; i++)
        add_class_path_entry(contents, &seen, paths.items[i], paths.items[i]);
    words_destroy(&paths);
    words_destroy(&seen);
}

static void add_existing(Contents *contents, const char *list, FileFilter *filter, FileFilter *home_filter) {
    Words paths = split_paths(list);
    for (size_t i = 0; i < paths.count; i++)
        if (access(paths.items[i], F_OK) == 0)
            contents_show(contents, paths.items[i], paths.items[i],
                          holds_working_directory(paths.items[i]) ? home_filter : filter);
    words_destroy(&paths);
}

Words program_output_files(const Options *parsed) {
    Words files = {0};
    for (size_t i = 0; i < parsed->log_selection_count; i++) {
        const char *output = parsed->log_selections[i].output;
        if (strcmp(output, "stdout") != 0 && strcmp(output, "stderr") != 0)
            words_add(&files, "%s", output);
    }
    if (parsed->timeline_file)
        words_add(&files, "%s", parsed->timeline_file);
    if (parsed->heap_dump_path)
        words_add(&files, "%s", parsed->heap_dump_path);
    return files;
}

static void prepare_output(Contents *contents, const char *path) {
    if (path_is_within(path, "/dev"))
        return;
    char *stick_path = contents_stick_path(contents, path);
    if (!path_is_within(stick_path, STICK_PROGRAM))
        fail("%s would be lost: a stick saves only the working directory, so give a path within that", path);
    const char *objection = fat_objection(stick_path, 0);
    if (objection)
        fail("%s could not be saved on the stick: %s", path, objection);
    contents_add_folder(contents, path_is_folder(path) ? stick_path : dirname(stick_path));
}

const char *program_source_file(const Options *parsed) {
    return parsed->mode == LAUNCH_SOURCE && parsed->arguments.count ? parsed->arguments.items[0] : NULL;
}

void program_add(Contents *contents, const Options *parsed) {
    const char *class_path = options_property(parsed, "java.class.path"),
               *source = program_source_file(parsed);
    if (parsed->main && class_path && (*class_path || parsed->mode != LAUNCH_MODULE))
        add_class_path(contents, class_path);
    add_class_path(contents, parsed->boot_class_path);
    for (size_t i = 0; i < parsed->patch_modules.count; i++)
        add_class_path(contents, strchr(parsed->patch_modules.items[i], '=') + 1);
    add_existing(contents, options_property(parsed, "jdk.module.path"), NULL, is_part_of_module);
    add_existing(contents, options_property(parsed, "jdk.module.upgrade.path"), NULL, is_part_of_module);
    add_existing(contents, options_property(parsed, "java.library.path"), is_library, is_library);
    if (source)
        contents_show(contents, source, source, NULL);
    Words outputs = program_output_files(parsed);
    for (size_t i = 0; i < outputs.count; i++)
        prepare_output(contents, outputs.items[i]);
    words_destroy(&outputs);
}

static void mention_if_missing(const Contents *contents, const char *word) {
    if (access(word, F_OK) == 0 && !path_is_hidden(word) && !contents_shows(contents, word))
        fprintf(stderr, "ibrik: %s is not on the stick; if the program needs it, give it to --add\n", word);
    else if (strchr(word, '='))
        mention_if_missing(contents, strchr(word, '=') + 1);
}

void program_mention_missing_files(const Contents *contents, const Options *parsed, bool has_used_add) {
    for (size_t i = 0; i < parsed->arguments.count; i++)
        mention_if_missing(contents, parsed->arguments.items[i]);
    for (size_t i = 0; i < parsed->vm_arguments.count; i++)
        if (matches("-D*", parsed->vm_arguments.items[i]))
            mention_if_missing(contents, parsed->vm_arguments.items[i]);
    if (has_left_out_files && !has_used_add && parsed->mode != LAUNCH_SOURCE)
        fputs("ibrik: of the working directory, only classes are on the stick; --add takes other files\n",
              stderr);
}
