#include "tools/image/libraries.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "boot/layout.h"
#include "tools/host.h"
#include "tools/image/helper.h"

#define LIBRARY_FOLDER STICK_FILES "/usr/lib/x86_64-linux-gnu"

// docs/native-libraries.md lists what the kernel provides.
static bool is_provided(const char *name) {
    return fnmatch("lib@(c|m|dl|pthread|rt|z|jvm).so*", name, FNM_EXTMATCH) == 0;
}

// The kernel runs libjimage without the C++ libraries that it asks for.
static bool has_needs(const Item *item) {
    return item->source && fnmatch("*.so?(.*)", item->path, FNM_EXTMATCH) == 0 &&
           strcmp(item->path, STICK_JDK "/lib/libjimage.so") != 0;
}

// ldd follows the whole chain. Its lines read "NAME => PATH (ADDRESS)".
static void add_needs_of(Contents *contents, const char *library, const char *java_home) {
    Helper helper = {.package = "libc-bin"};
    helper_try(&helper, COMMAND("ldd", library));
    for (char *line; (line = strsep(&helper.output, "\n"));) {
        char *arrow = strstr(line, " => /"), *address = strrchr(line, '(');
        if (!arrow || address < arrow)
            continue;
        *arrow = address[-1] = '\0';
        const char *name = line + strspn(line, "\t "), *path = realpath(arrow + strlen(" => "), NULL);
        char *place = text_format(LIBRARY_FOLDER "/%s", name);
        if (path && !strchr(name, '/') && !is_provided(name) && !path_is_within(path, java_home) &&
            !contents_has(contents, place))
            contents_add(contents, place, path);
        free(place);
    }
}

// A JDK's library may find others by its own place, as conda-forge's do, so jlink's copy will not do.
static char *original_of(const Item *item, const char *java_home) {
    return path_is_within(item->path, STICK_JDK)
               ? text_format("%s%s", java_home, item->path + strlen(STICK_JDK))
               : text_format("%s", item->source);
}

void libraries_add(Contents *contents, const char *java_home) {
    for (size_t i = 0, count = contents->count; i < count; i++)
        if (has_needs(contents->items[i])) {
            char *original = original_of(contents->items[i], java_home);
            add_needs_of(contents, original, java_home);
            free(original);
        }
}

// Debian's notices name the common licences instead of quoting them.
static void add_notice(Contents *contents, const char *place, const char *notice) {
    static const char common[] = "/usr/share/common-licenses/";
    contents_add(contents, place, notice);
    char *text;
    if (read_whole_file(notice, &text, &(size_t){0}) != STATUS_OK)
        return;
    for (char *found = text; (found = strstr(found, common)); found++) {
        const char *name = found + strlen(common);
        int length = (int)strcspn(name, " \t\r\n\"'`,;)>");
        length -= length > 0 && name[length - 1] == '.';
        char *path = text_format("%s%.*s", common, length, name);
        if (access(path, R_OK) == 0 && !path_is_folder(path))
            contents_add(contents, text_format(STICK_LICENCES "/common-licenses/%s", basename(path)), path);
        free(path);
    }
    free(text);
}

static void add_notice_of_package(Contents *contents, const char *package) {
    char *notice = text_format("/usr/share/doc/%s/copyright", package);
    char *place = text_format(STICK_LICENCES "/packages/%s.txt", package);
    if (!contents_has(contents, place) && access(notice, R_OK) == 0)
        add_notice(contents, place, notice);
    free(place);
    free(notice);
}

// Debian keeps a jar's or a library's notice apart from it. Its lines read "PACKAGE[:ARCHITECTURE]: PATH".
static void add_notices_of_packages(Contents *contents) {
    enum { PATH_LIMIT = 2000 }; // a package with more files is found by its first ones
    Words command = {0};
    words_add(&command, "dpkg-query");
    words_add(&command, "--search");
    size_t first_path = command.count;
    for (size_t i = 0; i < contents->count && command.count < PATH_LIMIT; i++) {
        const char *source = contents->items[i]->source ?: "";
        if (path_is_within(source, "/usr"))
            words_add(&command, "%s", source);
        if (path_is_within(source, "/usr/lib")) // some packages still know their files by the older path
            words_add(&command, "%s", source + strlen("/usr"));
    }
    if (command.count > first_path && host_find_program(command.items[0])) {
        Helper helper = {.package = "dpkg"};
        helper_try(&helper, (const char *const *)command.items); // fails if any one file is in no package
        for (char *line; (line = strsep(&helper.output, "\n"));)
            add_notice_of_package(contents, strsep(&line, ":,"));
    }
    words_destroy(&command);
}

void notices_add(Contents *contents) {
    add_notices_of_packages(contents);
    add_notice(contents, STICK_LICENCES "/kernel.txt", host_companion_file("ibrik-notices.txt"));
}
