#include "tools/image/runtime.h"

#include <errno.h>
#include <fnmatch.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "boot/layout.h"
#include "tools/image/helper.h"
#include "tools/image/program.h"

#define JDK_PACKAGE "openjdk-17-jdk-headless"
#define ADVICE " (--all-modules does without)"

// No class names these, yet a program behaves differently without them, and often silently.
#define UNNAMED_PROVIDERS \
    "java.base jdk.charsets jdk.crypto.ec jdk.localedata jdk.random jdk.unsupported jdk.zipfs"
static const char *const implied_modules[][2] = {
    {"java.management", "jdk.management"},
    {"java.compiler", "jdk.compiler"},
};

// Large, and seldom on a measured path. The rest stay as in the installed JDK, where they load faster.
#define COMPRESSED "/jdk.localedata/**,/jdk.charsets/**,/jdk.compiler/**"
// HotSpot, and what needs an operating system, a window or sound.
#define LEFT_OUT                                                                                             \
    "**/server/*,**/zero/*,**/libjsig.so,**/libjsvml.so,**/libjli.so,**/jexec,**/jspawnhelper,**/classlist," \
    "**/libawt_xawt.so,**/libjawt.so,**/libsplashscreen.so,**/libjsound.so,**/libinstrument.so,"             \
    "**/libjdwp.so,**/libsaproc.so"

typedef struct {
    Contents *contents;
    const Options *parsed;
    char *modules; // each followed by a comma, and the first preceded by one
    char *references;
} Search;

static Words jdk_command(const Options *parsed, const char *tool) {
    const char *prefix = strcmp(tool, "java") == 0 ? "" : "-J";
    Words command = {0};
    words_add(&command, "%s/bin/%s", parsed->java_home, tool);
    words_add(&command, "%s-XX:TieredStopAtLevel=1", prefix);
    words_add(&command, "%s-XX:+UseSerialGC", prefix);
    return command;
}

static char *run(Words *command, const char *folder, const char *step) {
    char *output = helper_run((Helper){.package = JDK_PACKAGE, .folder = folder}, step,
                              (const char *const *)command->items);
    words_destroy(command);
    return output;
}

static bool is_jdk_module(const Search *search, const char *name) {
    char *path = text_format("%s/jmods/%s.jmod", search->parsed->java_home, name);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

static bool has_module(const Search *search, const char *name) {
    char *listed = text_format(",%s,", name);
    bool has = strstr(search->modules, listed) != NULL;
    free(listed);
    return has;
}

// Takes every word of the text that names one of the JDK's modules.
static void add_modules_in(Search *search, const char *text, const char *separators) {
    char *copy = text_format("%s", text);
    for (char *rest = copy, *word; (word = strsep(&rest, separators));)
        if (*word && !has_module(search, word) && is_jdk_module(search, word))
            search->modules = text_format("%s%s,", search->modules, word);
    free(copy);
}

// The options that decide where classes are found, and no others, which might write files or be Ibrik's own.
static void add_path_options(Words *command, const Options *parsed) {
    static const char *const patterns[] = {"--*module*=*", "--add-exports=*", "--add-reads=*",
                                           "--enable-preview", "-Xbootclasspath/a:*"};
    for (size_t i = 0; i < parsed->vm_arguments.count; i++)
        for (size_t j = 0; j < COUNT_OF(patterns); j++)
            if (fnmatch(patterns[j], parsed->vm_arguments.items[i], 0) == 0 &&
                strcmp(parsed->vm_arguments.items[i], "--add-modules=ALL-DEFAULT") != 0) {
                words_add(command, "%s", parsed->vm_arguments.items[i]);
                break;
            }
    WORDS_ADD_OPTION(command, "-cp", "%s", options_property(parsed, "java.class.path") ?: "");
}

// Loads the main class on HotSpot without running it, so that a mistake shows here and not at the PC. This
// also tells what the program's own modules require.
static void load_main_class(Search *search) {
    const Options *parsed = search->parsed;
    Words command = jdk_command(parsed, "java");
    add_path_options(&command, parsed);
    words_add(&command, "--dry-run");
    words_add(&command, "--show-module-resolution");
    if (parsed->mode == LAUNCH_JAR || parsed->mode == LAUNCH_MODULE)
        words_add(&command, parsed->mode == LAUNCH_JAR ? "-jar" : "-m");
    words_add(&command, "%s", parsed->main);
    Helper helper = {.package = JDK_PACKAGE};
    helper_try(&helper, (const char *const *)command.items);
    char *complaint = text_format("%s", "");
    for (char *line; (line = strsep(&helper.output, "\n"));) {
        char subject[256], verb[16], object[256];
        int count = sscanf(line, "%255s %15s %255s", subject, verb, object);
        bool is_edge = count == 3 && (!strcmp(verb, "requires") || !strcmp(verb, "binds"));
        if (is_edge && !is_jdk_module(search, subject) && !strcmp(verb, "requires"))
            add_modules_in(search, object, " ");
        else if (!is_edge && count > 0 && strcmp(subject, "root") != 0)
            complaint = text_format("%s\n%s", complaint, line);
    }
    if (helper.has_failed)
        fail("the program would not start. java says:%s", complaint);
    words_destroy(&command);
}

// javac wants a file to be named after its public class, and to have no `#!` line. `java` asks for neither.
static char *copy_for_javac(const Search *search, const char *source) {
    char *text;
    size_t size;
    Status status = read_whole_file(source, &text, &size);
    if (status != STATUS_OK)
        fail("cannot read %s: %s", source, strerror(status));
    if (strncmp(text, "#!", 2) == 0)
        text[0] = text[1] = '/';
    regex_t declaration;
    regmatch_t parts[5];
    regcomp(&declaration, "(^|;)[ \t]*public ([a-z-]+ )*(class|interface|enum|record) +([^ \t\r<({]+)",
            REG_EXTENDED | REG_NEWLINE);
    const char *name = basename(source);
    int length = (int)strcspn(name, ".");
    if (regexec(&declaration, text, COUNT_OF(parts), parts, 0) == 0) {
        name = text + parts[4].rm_so;
        length = (int)MIN(parts[4].rm_eo - parts[4].rm_so, (regoff_t)strcspn(name, "/"));
    }
    regfree(&declaration);
    char *copy = text_format("%s/%.*s.java", search->contents->scratch, length, name);
    write_text_file(copy, text);
    free(text);
    return copy;
}

// Only for jdeps to read: the PC compiles the source again.
static void compile_source(const Search *search, const char *source) {
    const char *version = options_property(search->parsed, "jdk.internal.javac.source");
    Words command = jdk_command(search->parsed, "javac");
    add_path_options(&command, search->parsed);
    if (version)
        WORDS_ADD_OPTION(&command, "--source", "%s", version);
    WORDS_ADD_OPTION(&command, "-d", "%s/compiled", search->contents->scratch);
    WORDS_ADD_OPTION(&command, "--source-path", "%s/none", search->contents->scratch); // as for `java`
    words_add(&command, "-proc:none");
    words_add(&command, "%s", copy_for_javac(search, source));
    run(&command, NULL, text_format("compile %s to see which modules it needs" ADVICE, source));
}

// The lines that are not indented say "ARCHIVE -> MODULE".
static void add_summarised_modules(Search *search) {
    char *copy = text_format("%s", search->references);
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));)
        if (*line != ' ')
            add_modules_in(search, line, " ");
    free(copy);
}

// All is given as a class path, on which jdeps does not insist that a module's own needs be met.
static void ask_jdeps(Search *search) {
    char *class_path;
    size_t size;
    FILE *text = open_memstream(&class_path, &size);
    fputs("compiled:stick/" STICK_PROGRAM ":stick/" STICK_FILES, text);
    for (size_t i = 0; i < search->contents->count; i++) {
        const Item *item = search->contents->items[i];
        if (item->source && fnmatch("*.jar", item->path, FNM_CASEFOLD) == 0)
            fprintf(text, ":stick/%s", item->path);
    }
    fclose(text);
    Words command = jdk_command(search->parsed, "jdeps");
    words_add(&command, "-verbose:class");
    words_add(&command, "-filter:none");
    words_add(&command, "--ignore-missing-deps");
    WORDS_ADD_OPTION(&command, "--multi-release", "17");
    WORDS_ADD_OPTION(&command, "-include", ".*");
    WORDS_ADD_OPTION(&command, "-cp", "%s", class_path);
    search->references = run(&command, search->contents->scratch, "tell which modules are needed" ADVICE);
    add_summarised_modules(search);
    free(class_path);
}

static void add_modules_of_options(Search *search) {
    const Options *parsed = search->parsed;
    for (size_t i = 0; i < parsed->property_count; i++)
        if (fnmatch("jdk.module.*", parsed->properties[i].name, 0) == 0)
            add_modules_in(search, parsed->properties[i].value, ",/=");
    if (parsed->described_module)
        add_modules_in(search, parsed->described_module, " ");
}

static void find_modules(Search *search) {
    const char *source = program_source_file(search->parsed);
    add_modules_in(search, source ? UNNAMED_PROVIDERS " jdk.compiler" : UNNAMED_PROVIDERS, " ");
    add_modules_of_options(search);
    if (source)
        compile_source(search, source);
    ask_jdeps(search);
    for (size_t i = 0; i < COUNT_OF(implied_modules); i++)
        if (has_module(search, implied_modules[i][0]))
            add_modules_in(search, implied_modules[i][1], " ");
}

// ct.sym, which describes earlier releases, takes 8 MB. A plain source file compiles without it.
static void link_modules(const Search *search, const char *modules, bool needs_releases, const char *folder) {
    Words command = jdk_command(search->parsed, "jlink");
    WORDS_ADD_OPTION(&command, "--module-path", "%s/jmods", search->parsed->java_home);
    WORDS_ADD_OPTION(&command, "--add-modules", "%s", modules);
    WORDS_ADD_OPTION(&command, "--exclude-files", LEFT_OUT "%s", needs_releases ? "" : ",**/ct.sym");
    WORDS_ADD_OPTION(&command, "--output", "%s", folder);
    words_add(&command, "--compress=2:filter=" COMPRESSED);
    words_add(&command, "--no-header-files");
    words_add(&command, "--no-man-pages");
    words_add(&command, "--strip-native-commands");
    run(&command, NULL, "put the JDK's modules together");
}

static bool asks_for_all_modules(const Options *parsed) {
    for (size_t i = 0; i < parsed->vm_arguments.count; i++)
        if (fnmatch("--add-modules=*ALL-SYSTEM*", parsed->vm_arguments.items[i], 0) == 0)
            return true;
    return false;
}

char *runtime_add(Contents *contents, const Options *parsed, bool takes_all_modules) {
    Search search = {contents, parsed, ",", NULL};
    if (!is_jdk_module(&search, "java.base"))
        fail("the JDK at %s has no jmods folder, which jlink needs (Debian package " JDK_PACKAGE ")",
             parsed->java_home);
    if (parsed->main && parsed->mode != LAUNCH_SOURCE)
        load_main_class(&search);
    takes_all_modules |= asks_for_all_modules(parsed);
    if (!takes_all_modules)
        find_modules(&search);
    bool needs_releases = takes_all_modules || has_module(&search, "java.compiler") ||
                          options_property(parsed, "jdk.internal.javac.source") ||
                          (has_module(&search, "jdk.compiler") && parsed->mode != LAUNCH_SOURCE);
    char *folder = text_format("%s/jdk", contents->scratch), *legal = text_format("%s/legal", folder);
    link_modules(&search, takes_all_modules ? "ALL-MODULE-PATH" : search.modules + 1, needs_releases, folder);

    // The notices are moved out, or the loader would read them at every boot.
    char *notices = text_format("%s/legal", contents->scratch);
    require(rename(legal, notices), "move the JDK's notices");
    contents_add(contents, STICK_LICENCES "/jdk", notices);
    contents_add(contents, STICK_JDK, folder);
    return search.references;
}
