// The `java` command line. This folder uses only the C library's pure functions, malloc and the caller's
// OptionsHost, because the `ibrik` command links it too.
#pragma once

#include "jvm/options/flags.h"
#include "kernel/base.h"

// HotSpot makes no stack smaller.
#define SMALLEST_STACK (136 * KIB)

typedef struct {
    char **items;
    size_t count;
} TextList;

typedef struct {
    char *name, *value;
} Property;

// -ea and -da with an argument.
typedef struct {
    char *name; // with dots; empty for the unnamed package
    bool is_package, is_enabled;
} AssertionRule;

// LAUNCH_CLASS to LAUNCH_SOURCE have the values of sun.launcher.LauncherHelper's modes.
typedef enum { LAUNCH_NOTHING, LAUNCH_CLASS, LAUNCH_JAR, LAUNCH_MODULE, LAUNCH_SOURCE } LaunchMode;

typedef enum {
    ACTION_RUN,
    ACTION_DRY_RUN, // load the main class and stop
    ACTION_VERSION,
    ACTION_HELP,
    ACTION_LIST_MODULES,
    ACTION_DESCRIBE_MODULE, // `described_module`
    ACTION_VALIDATE_MODULES,
} LaunchAction;

typedef enum {
#define X(flag, name, description) COLLECTOR_##name,
    COLLECTOR_FLAGS(X)
#undef X
} CollectorChoice;

typedef enum { LOG_OFF, LOG_ERROR, LOG_WARNING, LOG_INFO, LOG_DEBUG, LOG_TRACE } LogLevel;

// One selection of -Xlog, such as gc+heap*=debug, with its output.
typedef struct {
    char *tags; // joined by '+'; empty for `all`
    bool has_wildcard;
    LogLevel level;
    char *output;     // "stdout", "stderr" or a path
    char *decorators; // joined by ','
} LogSelection;

typedef bool FlagBOOLEAN;
typedef uint64_t FlagSIZE, FlagNUMBER;
typedef double FlagREAL;
typedef const char *FlagTEXT;

typedef struct {
#define X(type, flag, field, ...) Flag##type field;
    FLAGS(X)
#undef X
    struct { // whether the user gave the flag
#define X(type, flag, field, ...) bool field;
        FLAGS(X)
#undef X
        bool collector;
    } is_set;
    CollectorChoice collector;

    LaunchAction action;
    LaunchMode mode;
    // For LauncherHelper.checkAndLoadMain. For a source file it is the JDK's source launcher, and `arguments`
    // start with what that needs.
    char *main;
    TextList arguments; // of the program
    char *described_module;
    int version_descriptor; // where to print the version first: 1 or 2, or 0 for nowhere
    int help_descriptor;
    char *show_settings; // the whole -XshowSettings option, or NULL
    bool show_module_resolution;

    Property *properties; // -D, java.class.path, sun.java.command and jdk.module.*; each name once
    size_t property_count;
    AssertionRule *assertion_rules; // in command-line order
    size_t assertion_rule_count;
    bool user_assertions, system_assertions;
    LogSelection *log_selections; // in command-line order; -verbose and -XX:+PrintGC come as these
    size_t log_selection_count;
    bool interpret_only, enable_preview, reduce_signal_usage;
    char *boot_class_path;  // -Xbootclasspath/a, or NULL
    TextList patch_modules; // MODULE=PATHS
    TextList vm_arguments;  // RuntimeMXBean.getInputArguments
    TextList command_line;  // the words that were used, with @argument files expanded
    const char *java_home;

    TextList notices;            // lines for standard error, to be printed once, by the JVM
    char *error;                 // why parsing failed, without a final newline
    struct OptionsBlock *blocks; // all that was allocated
} Options;

// The JVM's own. Start-up may fill in flags that the user left unset; after that nothing changes.
extern Options options;

typedef Status OptionsDirectoryVisitor(void *argument, const char *name, unsigned type);

typedef struct {
    const char *java_home;
    char *const *environment; // NAME=VALUE, NULL-terminated
    // These are as file_read_whole and file_list. Without `list_directory`, wildcards stay as they are.
    Status (*read_file)(const char *path, char **contents, size_t *size);
    Status (*list_directory)(const char *path, OptionsDirectoryVisitor *visit, void *argument);
} OptionsHost;

// `arguments` are what follows `java`. On failure the caller prints `parsed->error` and exits with status 1.
bool options_parse(Options *parsed, const OptionsHost *host, int count, char *const *arguments);
// Frees all that a parse, failed or not, has allocated.
void options_destroy(Options *parsed);

// NULL if the command line does not set it.
const char *options_property(const Options *parsed, const char *name);
// The last selection that names this set of tags, such as "gc+heap", if it enables `level`; otherwise NULL.
const LogSelection *options_log_selection(const Options *parsed, const char *tags, LogLevel level);

// The caller frees these texts, which are NULL when memory has run out.
char *options_help(void);
char *options_reference(void); // docs/options.md
// What -XX:+PrintCommandLineFlags and -XX:+PrintFlagsFinal ask for, if anything.
char *options_flag_report(const Options *parsed);
