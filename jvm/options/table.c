// The table of options, apart from the -XX flags, and what each one does.
#include "jvm/options/parser.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *copy(Parser *parser, const char *text) {
    return options_copy(parser, text, strlen(text));
}

static void set_class_path(Parser *parser, UNUSED const OptionRow *row, const char *value) {
    parser->class_path = value;
}

static void choose_jar(Parser *parser, UNUSED const OptionRow *row, UNUSED const char *value) {
    if (parser->parsed->mode == LAUNCH_SOURCE)
        options_fail(parser, "Error: option -jar is not allowed with --source");
    parser->parsed->mode = LAUNCH_JAR;
}

static void choose_module(Parser *parser, UNUSED const OptionRow *row, const char *value) {
    if (parser->parsed->mode == LAUNCH_SOURCE)
        options_fail(parser, "Error: option --module is not allowed with --source");
    parser->parsed->mode = LAUNCH_MODULE;
    parser->parsed->main = copy(parser, value);
    options_set_property(parser, "jdk.module.main", options_copy(parser, value, strcspn(value, "/")));
}

static void choose_source(Parser *parser, UNUSED const OptionRow *row, const char *value) {
    parser->parsed->mode = LAUNCH_SOURCE;
    options_set_property(parser, "jdk.internal.javac.source", value);
}

static bool is_set_by_module_option(const char *name) {
    for (const OptionRow *row = options_table; row->names; row++) {
        const char *own = row->form == FORM_SEPARATE ? row->text : NULL;
        if (own && strncmp(name, own, strlen(own)) == 0)
            return true;
    }
    return false;
}

static void define_property(Parser *parser, UNUSED const OptionRow *row, const char *value) {
    const char *equals = strchrnul(value, '=');
    char *name = options_copy(parser, value, equals - value);
    if (strcmp(name, "java.class.path") == 0)
        parser->class_path = NULL; // of this and -cp, the later wins
    if (is_set_by_module_option(name))
        options_ignore(parser, parser->option);
    else
        options_set_property(parser, name, *equals ? equals + 1 : "");
}

static void set_property(Parser *parser, const OptionRow *row, const char *value) {
    options_set_property(parser, row->text, value);
}

static void add_numbered_property(Parser *parser, const OptionRow *row, const char *value) {
    char name[64];
    unsigned number = 0;
    do
        snprintf(name, sizeof name, "%s.%u", row->text, number++);
    while (options_property(parser->parsed, name));
    options_set_property(parser, name, value);
}

static void patch_module(Parser *parser, const OptionRow *row, const char *value) {
    if (!strchr(value, '='))
        options_fail(parser, "Error: missing '=' after the module's name in %s", parser->option);
    options_add(parser, &parser->parsed->patch_modules, value);
    add_numbered_property(parser, row, value);
}

static void append_boot_class_path(Parser *parser, UNUSED const OptionRow *row, const char *value) {
    char **path = &parser->parsed->boot_class_path;
    *path = *path ? options_format(parser, "%s:%s", *path, value) : copy(parser, value);
    options_set_property(parser, "jdk.boot.class.path.append", *path);
}

static void set_assertions(Parser *parser, const OptionRow *row, const char *value) {
    Options *parsed = parser->parsed;
    if (!value || !*value) {
        parsed->user_assertions = row->number;
        return;
    }
    size_t length = strlen(value), dots = strlen("...");
    bool is_package = length >= dots && strcmp(value + length - dots, "...") == 0;
    AssertionRule rule = {options_copy(parser, value, length - (is_package ? dots : 0)), is_package,
                          row->number};
    OPTIONS_APPEND(parser, parsed->assertion_rules, parsed->assertion_rule_count, rule);
}

static void set_system_assertions(Parser *parser, const OptionRow *row, UNUSED const char *value) {
    parser->parsed->system_assertions = row->number;
}

enum { MODE_INTERPRETED, MODE_MIXED, MODE_COMPILED };

// Of -Xint, -Xmixed and -Xcomp, the last wins.
static void set_mode(Parser *parser, const OptionRow *row, UNUSED const char *value) {
    parser->parsed->interpret_only = row->number == MODE_INTERPRETED;
    parser->compiles_at_once = row->number == MODE_COMPILED;
}

static void set_batch(Parser *parser, UNUSED const OptionRow *row, UNUSED const char *value) {
    parser->parsed->background_compilation = false;
}

// `row->number` is the offset of a bool in Options.
static void turn_on(Parser *parser, const OptionRow *row, UNUSED const char *value) {
    ((bool *)parser->parsed)[row->number] = true;
}

static uint64_t size_of(Parser *parser, const char *what, const char *value, uint64_t least,
                        uint64_t greatest) {
    uint64_t size;
    if (!options_parse_size(value, &size) || size < least || size > greatest)
        options_fail(parser, "Invalid %s size: %s", what, parser->option);
    return size;
}

static void set_flag(Parser *parser, const char *name, uint64_t value) {
    options_apply_flag(parser, options_format(parser, "%s=%llu", name, (unsigned long long)value));
}

static void set_largest_heap(Parser *parser, UNUSED const OptionRow *row, const char *value) {
    set_flag(parser, "MaxHeapSize", size_of(parser, "maximum heap", value, 1, UINT64_MAX));
}

static void set_first_heap(Parser *parser, UNUSED const OptionRow *row, const char *value) {
    set_flag(parser, "InitialHeapSize", size_of(parser, "initial heap", value, 0, UINT64_MAX));
}

static void set_young_size(Parser *parser, UNUSED const OptionRow *row, const char *value) {
    uint64_t size = size_of(parser, "initial young generation", value, 1, UINT64_MAX);
    set_flag(parser, "NewSize", size);
    set_flag(parser, "MaxNewSize", size);
}

static void set_stack_size(Parser *parser, UNUSED const OptionRow *row, const char *value) {
    uint64_t size = size_of(parser, "thread stack", value, 0, GIB);
    if (size && size < SMALLEST_STACK)
        options_fail(parser, "The Java thread stack size specified is too small. Specify at least %zuk",
                     SMALLEST_STACK / KIB);
    set_flag(parser, "ThreadStackSize", align_up(size, KIB) / KIB);
}

// `row->text` is the flag that takes as a percentage what the option gives as a fraction.
static void set_free_ratio(Parser *parser, const OptionRow *row, const char *value) {
    char *end;
    double fraction = strtod(value, &end);
    if (end == value || *end || !(fraction >= 0 && fraction <= 1))
        options_fail(parser, "Error: %s needs a fraction from 0 to 1", parser->option);
    set_flag(parser, row->text, (uint64_t)(fraction * 100 + 0.5));
}

static void set_code_cache_size(Parser *parser, UNUSED const OptionRow *row, const char *value) {
    set_flag(parser, "ReservedCodeCacheSize", size_of(parser, "maximum code cache", value, 1, UINT64_MAX));
}

static void set_verification(Parser *parser, const OptionRow *row, const char *value) {
    value = value ? value : row->text;
    if (!options_has_word("all remote none", value))
        options_fail(parser, "Unrecognized verification option: %s", value);
    parser->parsed->verify_local = strcmp(value, "all") == 0;
    parser->parsed->verify_remote = strcmp(value, "none") != 0;
}

static void set_log(Parser *parser, UNUSED const OptionRow *row, const char *value) {
    options_apply_log(parser, value);
}

static void set_log_file(Parser *parser, UNUSED const OptionRow *row, const char *value) {
    parser->old_log_file = *value ? value : NULL;
}

static void set_verbose(Parser *parser, UNUSED const OptionRow *row, const char *value) {
    if (!value || strcmp(value, "class") == 0)
        options_apply_log(parser, "class+load,class+unload");
    else if (strcmp(value, "gc") == 0)
        options_apply_log(parser, "gc");
    else
        options_ignore(parser, parser->option);
}

static void apply_flag(Parser *parser, UNUSED const OptionRow *row, const char *value) {
    options_apply_flag(parser, value);
}

static void set_action(Parser *parser, const OptionRow *row, const char *value) {
    parser->parsed->action = row->number;
    if (value)
        parser->parsed->described_module = copy(parser, value);
    if (row->text)
        options_set_property(parser, row->text, "true");
}

// The forms with two dashes print to standard output, and the older ones to standard error.
static int descriptor_for(const Parser *parser) {
    return parser->option[1] == '-' ? 1 : 2;
}

static void show_version(Parser *parser, const OptionRow *row, UNUSED const char *value) {
    parser->parsed->version_descriptor = descriptor_for(parser);
    if (row->number == ACTION_VERSION)
        parser->parsed->action = ACTION_VERSION;
}

static void show_help(Parser *parser, UNUSED const OptionRow *row, UNUSED const char *value) {
    parser->parsed->help_descriptor = descriptor_for(parser);
    parser->parsed->action = ACTION_HELP;
}

static void show_settings(Parser *parser, UNUSED const OptionRow *row, UNUSED const char *value) {
    parser->parsed->show_settings = copy(parser, parser->option);
}

static void show_resolution(Parser *parser, UNUSED const OptionRow *row, UNUSED const char *value) {
    parser->parsed->show_module_resolution = true;
    options_set_property(parser, "jdk.module.showModuleResolution", "true");
}

static void keep_argument_files(Parser *parser, UNUSED const OptionRow *row, UNUSED const char *value) {
    parser->expands_argument_files = false;
}

static void accept(UNUSED Parser *parser, UNUSED const OptionRow *row, UNUSED const char *value) {}

static void ignore(Parser *parser, UNUSED const OptionRow *row, UNUSED const char *value) {
    options_ignore(parser, parser->option);
}

static void refuse(Parser *parser, const OptionRow *row, UNUSED const char *value) {
    options_fail(parser, "Error: %s: %s", parser->option, row->text);
}

#define TURN_ON(field) turn_on, NULL, offsetof(Options, field)

// clang-format off
const OptionRow options_table[] = {
    {"-cp -classpath --class-path", FORM_SEPARATE, "PATH", FOR_LAUNCHER, set_class_path, NULL, 0,
     "folders and jars, separated by colons; DIR/* means every jar in DIR"},
    {"-jar", FORM_ALONE, NULL, FOR_LAUNCHER, choose_jar, NULL, 0, "run the jar that follows the options"},
    {"-m --module", FORM_SEPARATE, "MODULE[/CLASS]", FOR_LAUNCHER, choose_module, NULL, 0, "run a module"},
    {"--source", FORM_SEPARATE, "VERSION", FOR_LAUNCHER, choose_source, NULL, 0,
     "compile and run a source file, whatever its name"},
    {"-D", FORM_JOINED, "NAME=VALUE", FOR_JVM, define_property, NULL, 0, "set a system property"},
    {"-ea -enableassertions", FORM_COLON, "CLASS|PACKAGE...", FOR_JVM, set_assertions, NULL, true,
     "enable assertions"},
    {"-da -disableassertions", FORM_COLON, "CLASS|PACKAGE...", FOR_JVM, set_assertions, NULL, false,
     "disable assertions"},
    {"-esa -enablesystemassertions", FORM_ALONE, NULL, FOR_JVM, set_system_assertions, NULL, true,
     "enable the JDK's own assertions"},
    {"-dsa -disablesystemassertions", FORM_ALONE, NULL, FOR_JVM, set_system_assertions, NULL, false,
     "disable the JDK's own assertions"},
    {"--enable-preview", FORM_ALONE, NULL, FOR_JVM, TURN_ON(enable_preview), "allow preview features"},

    {"-Xmx", FORM_JOINED, "SIZE", FOR_JVM, set_largest_heap, NULL, 0, "the largest heap"},
    {"-Xms", FORM_JOINED, "SIZE", FOR_JVM, set_first_heap, NULL, 0, "the first size of the heap"},
    {"-Xmn", FORM_JOINED, "SIZE", FOR_JVM, set_young_size, NULL, 0, "the size of the young generation"},
    {"-Xss", FORM_JOINED, "SIZE", FOR_JVM, set_stack_size, NULL, 0, "the size of a thread's stack"},
    {"-Xminf", FORM_JOINED, "FRACTION", FOR_JVM, set_free_ratio, "MinHeapFreeRatio", 0, NULL},
    {"-Xmaxf", FORM_JOINED, "FRACTION", FOR_JVM, set_free_ratio, "MaxHeapFreeRatio", 0, NULL},
    {"-Xmaxjitcodesize", FORM_JOINED, "SIZE", FOR_JVM, set_code_cache_size, NULL, 0, NULL},
    {"-Xint", FORM_ALONE, NULL, FOR_JVM, set_mode, NULL, MODE_INTERPRETED, "only interpret"},
    {"-Xcomp", FORM_ALONE, NULL, FOR_JVM, set_mode, NULL, MODE_COMPILED,
     "compile a method once it has run, and wait for that"},
    {"-Xbatch", FORM_ALONE, NULL, FOR_JVM, set_batch, NULL, 0, "wait for each compilation"},
    {"-Xrs", FORM_ALONE, NULL, FOR_JVM, TURN_ON(reduce_signal_usage), "handle no signals"},
    {"-Xverify", FORM_COLON, "all|remote|none", FOR_JVM, set_verification, "all", 0,
     "which classes to verify; the default, remote, is all but the JDK's"},
    {"-noverify", FORM_ALONE, NULL, FOR_JVM, set_verification, "none", 0, NULL},
    {"-verify -Xfuture", FORM_ALONE, NULL, FOR_JVM, set_verification, "all", 0, NULL},
    {"-Xbootclasspath/a:", FORM_JOINED, "PATH", FOR_JVM, append_boot_class_path, NULL, 0,
     "more classes for the boot loader"},
    {"-Xlog:help", FORM_ALONE, NULL, FOR_LAUNCHER, show_help, NULL, 0, NULL},
    {"-Xlog", FORM_COLON, "WHAT[:OUTPUT[:DECORATORS]]", FOR_JVM, set_log, NULL, 0,
     "log as HotSpot does, such as -Xlog:gc or -Xlog:gc*:file=gc.log"},
    {"-Xloggc:", FORM_JOINED, "FILE", FOR_JVM, set_log_file, NULL, 0,
     "log collections there, with what -XX:+PrintGCDetails and its kin add"},
    {"-verbose", FORM_COLON, "class|gc", FOR_JVM, set_verbose, NULL, 0, "log class loading or collections"},
    {"-XX:", FORM_JOINED, "FLAG", FOR_JVM, apply_flag, NULL, 0, "set one of the flags below"},

    {"-p --module-path", FORM_SEPARATE, "PATH", FOR_JVM, set_property, "jdk.module.path", 0, "where modules are"},
    {"--upgrade-module-path", FORM_SEPARATE, "PATH", FOR_JVM, set_property, "jdk.module.upgrade.path", 0,
     "modules that replace the JDK's upgradeable ones"},
    {"--add-modules", FORM_SEPARATE, "MODULE,...", FOR_JVM, add_numbered_property, "jdk.module.addmods", 0,
     "more root modules"},
    {"--limit-modules", FORM_SEPARATE, "MODULE,...", FOR_JVM, set_property, "jdk.module.limitmods", 0,
     "hide all other modules"},
    {"--add-reads", FORM_SEPARATE, "MODULE=OTHER,...", FOR_JVM, add_numbered_property, "jdk.module.addreads", 0,
     "let a module read others"},
    {"--add-exports", FORM_SEPARATE, "MODULE/PACKAGE=OTHER,...", FOR_JVM, add_numbered_property,
     "jdk.module.addexports", 0, "export a package"},
    {"--add-opens", FORM_SEPARATE, "MODULE/PACKAGE=OTHER,...", FOR_JVM, add_numbered_property,
     "jdk.module.addopens", 0, "open a package to reflection"},
    {"--patch-module", FORM_SEPARATE, "MODULE=PATH", FOR_JVM, patch_module, "jdk.module.patch", 0,
     "add or replace classes of a module"},
    {"--enable-native-access", FORM_SEPARATE, "MODULE,...", FOR_JVM, add_numbered_property,
     "jdk.module.enable.native.access", 0, NULL},
    {"--list-modules", FORM_ALONE, NULL, FOR_LAUNCHER, set_action, NULL, ACTION_LIST_MODULES,
     "list the modules and exit"},
    {"-d --describe-module", FORM_SEPARATE, "MODULE", FOR_LAUNCHER, set_action, NULL, ACTION_DESCRIBE_MODULE,
     "describe a module and exit"},
    {"--validate-modules", FORM_ALONE, NULL, FOR_LAUNCHER, set_action, "jdk.module.validation",
     ACTION_VALIDATE_MODULES, "check the module path and exit"},
    {"--show-module-resolution", FORM_ALONE, NULL, FOR_LAUNCHER, show_resolution, NULL, 0,
     "show how modules are resolved"},

    {"--dry-run", FORM_ALONE, NULL, FOR_LAUNCHER, set_action, NULL, ACTION_DRY_RUN, "load the main class and exit"},
    {"-XshowSettings", FORM_COLON, "vm|properties|locale", FOR_LAUNCHER, show_settings, NULL, 0,
     "show settings first"},
    {"-version --version", FORM_ALONE, NULL, FOR_LAUNCHER, show_version, NULL, ACTION_VERSION,
     "print the version and exit"},
    {"-showversion --show-version", FORM_ALONE, NULL, FOR_LAUNCHER, show_version, NULL, ACTION_RUN,
     "print the version first"},
    {"-h -help --help", FORM_ALONE, NULL, FOR_LAUNCHER, show_help, NULL, 0, "print this help and exit"},
    {"-? -X --help-extra", FORM_ALONE, NULL, FOR_LAUNCHER, show_help, NULL, 0, NULL},
    {"--disable-@files", FORM_ALONE, NULL, FOR_LAUNCHER, keep_argument_files, NULL, 0,
     "expand no further @argument files"},

    {"-client -server", FORM_ALONE, NULL, FOR_LAUNCHER, accept, NULL, 0, "accepted; there is one JVM"},
    {"-d64", FORM_ALONE, NULL, FOR_LAUNCHER, accept, NULL, 0, NULL},
    {"-Xmixed", FORM_ALONE, NULL, FOR_JVM, set_mode, NULL, MODE_MIXED, NULL},
    {"-Xdebug -Xnoagent -Xdiag -Xnoclassgc -Xcheck:jni -Xshare:auto -Xshare:off -Xshare:on",
     FORM_ALONE, NULL, FOR_JVM, ignore, NULL, 0, NULL},
    {"--illegal-access= -splash:", FORM_JOINED, NULL, FOR_JVM, ignore, NULL, 0, NULL},
    {"-javaagent:", FORM_JOINED, NULL, FOR_JVM, refuse, "Java agents (java.lang.instrument) are not implemented", 0,
     NULL},
    {"-agentlib: -agentpath: -Xrun", FORM_JOINED, NULL, FOR_JVM, refuse,
     "native agents and debuggers (JVMTI) are not implemented", 0, NULL},
    {"-Xshare:dump", FORM_ALONE, NULL, FOR_JVM, refuse, "class data sharing is not implemented", 0, NULL},
    {"-Xbootclasspath: -Xbootclasspath/p:", FORM_JOINED, NULL, FOR_JVM, refuse,
     "this option was removed in Java 9; use --patch-module", 0, NULL},
    {0},
};
// clang-format on
