#include "tools/sweep/plan.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/host.h"
#include "tools/option_syntax.h"

enum { NUMBER_LIMIT = 1000000, MULTIPLE_LIMIT = 1000 };

static const char introduction[] =
    "Usage: ibrik sweep [OPTIONS] JAVA-ARGUMENTS\n"
    "       ibrik sweep --image FILE [OPTIONS] JAVA-ARGUMENTS\n"
    "       ibrik sweep --merge [-o FILE] DIR...\n"
    "\n"
    "Finds a program's minimum heap, and runs it under several collectors and multiples of that heap, in\n"
    "shuffled order. Given again, the same command does only the runs that are missing.\n"
    "\n"
    "  ibrik sweep --on booted,hotspot -o sweep.html -jar app.jar\n"
    "\n"
    "Options, which come before the Java arguments:\n";

static unsigned parse_number(const char *text, const char *option) {
    return parse_whole_number(option, text, 1, NUMBER_LIMIT);
}

static Words parse_list(const char *text, bool (*is_valid)(const char *item), const char *complaint) {
    Words items = {0};
    char *copy = text_format("%s", text), *rest = copy;
    for (char *item; (item = strsep(&rest, ","));) {
        if (!is_valid(item))
            fail("%s, not '%s'", complaint, item);
        words_add(&items, "%s", item);
    }
    free(copy);
    return items;
}

const char *plan_hotspot_release(const char *jvm) {
    static const char name[] = "hotspot";
    const char *release = strncmp(jvm, name, strlen(name)) ? NULL : jvm + strlen(name);
    return release && !release[strspn(release, "0123456789")] ? release : NULL;
}

static bool is_jvm(const char *name) {
    const char *release = plan_hotspot_release(name);
    if (release && *release)
        free(host_other_java_home(release)); // so that its absence does not end a sweep halfway
    return release || !strcmp(name, "booted") || !strcmp(name, "hosted");
}

// Which collectors there are is for each JVM to say.
static bool is_collector(const char *name) {
    const char *end = name;
    while (isalnum((unsigned char)*end))
        end++;
    return isupper((unsigned char)*name) && !*end && !strstr(name, "GC");
}

static bool is_multiple(const char *text) {
    char *end;
    double multiple = strtod(text, &end);
    return !*end && multiple > 0 && multiple <= MULTIPLE_LIMIT;
}

static void set_jvms(Plan *plan, const char *text) {
    plan->jvms =
        parse_list(text, is_jvm, "--on takes booted, hosted and hotspot, or a release as in hotspot25");
}

static void set_collectors(Plan *plan, const char *text) {
    plan->collectors = parse_list(text, is_collector, "--collectors takes names such as Serial,MarkSweep,G1");
}

static void set_multiples(Plan *plan, const char *text) {
    plan->multiples = parse_list(text, is_multiple, "--multiples takes numbers up to 1000, such as 1.5,2,3");
}

static void set_repetitions(Plan *plan, const char *text) {
    plan->first_repetition = 1;
    plan->last_repetition = parse_number(text, "--repetitions");
}

static void set_only_repetition(Plan *plan, const char *text) {
    plan->first_repetition = plan->last_repetition = parse_number(text, "--only-repetition");
}

static void set_minimum_heap(Plan *plan, const char *text) {
    size_t size = parse_size(text);
    if (size < 2 * MIB || size / MIB > NUMBER_LIMIT)
        fail("--min-heap needs a size of at least 2M, such as 64M or 1G, not '%s'", text);
    plan->minimum_heap = align_up(size, MIB) / MIB;
}

static void set_directory(Plan *plan, const char *path) {
    if (!*path || strpbrk(path, ":%\""))
        fail("--dir needs a name without : %% or \", which mean something to -Xlog, not '%s'", path);
    plan->directory = path;
}

static void set_timeout(Plan *plan, const char *text) {
    plan->timeout = parse_number(text, "--timeout");
}

static void set_seed(Plan *plan, const char *text) {
    plan->seed = parse_number(text, "--seed");
}

static void set_cpus(Plan *plan, const char *text) {
    plan->cpu_count = parse_number(text, "--cpus");
}

static void add_run_option(Plan *plan, const char *text) {
    words_add(&plan->run_options, "%s", text);
}

static void set_image(Plan *plan, const char *path) {
    plan->image.output = path;
}

static void set_printing(Plan *plan, const char *value UNUSED) {
    plan->prints_commands = true;
}

static void set_merging(Plan *plan, const char *value UNUSED) {
    plan->merges = true;
}

static void set_window(Plan *plan, const char *text) {
    plan->ignores_window = strcmp(text, "all") == 0;
    if (!plan->ignores_window && strcmp(text, "marked") != 0)
        fail("--window takes marked or all, not '%s'", text);
}

static void add_output(Plan *plan, const char *path) {
    words_add(&plan->outputs.files, "%s", path);
}

static void set_csv(Plan *plan, const char *value UNUSED) {
    plan->outputs.printed = FORMAT_CSV;
}

static void set_json(Plan *plan, const char *value UNUSED) {
    plan->outputs.printed = FORMAT_JSON;
}

static void print_help(Plan *plan, const char *value);

typedef struct {
    const char *name, *value_name; // the latter is empty for a switch
    void (*apply)(Plan *plan, const char *value);
    const char *initial, *description;
} SweepOption;

static const SweepOption sweep_options[] = {
    {"--on", "LIST", set_jvms, "booted", "any of booted, hosted, hotspot, and a release as in hotspot25"},
    {"--collectors", "LIST", set_collectors, "Parallel,Serial", "as in -XX:+Use...GC"},
    {"--multiples", "LIST", set_multiples, "1.5,2,3,6", "of the minimum heap"},
    {"--repetitions", "N", set_repetitions, "5", "runs of each configuration"},
    {"--only-repetition", "N", set_only_repetition, NULL, "do only the Nth of them"},
    {"--min-heap", "SIZE", set_minimum_heap, NULL, "the minimum heap, instead of a search for it"},
    {"--dir", "DIR", set_directory, "sweep", "the folder for each run's result, log and output"},
    {"--timeout", "SECONDS", set_timeout, "3600", "a longer run is a failure"},
    {"--seed", "N", set_seed, "1", "of the order"},
    {"--cpus", "N", set_cpus, NULL, "cores for each JVM (default: all)"},
    {"--run-option", "WORD", add_run_option, NULL, "for `ibrik run`, such as --memory=1G; can be repeated"},
    {"--image", "FILE", set_image, NULL,
     "put the runs on a stick; takes the options of `ibrik image`, such as --add"},
    {"--print-commands", "", set_printing, NULL, "print the missing runs as independent shell commands"},
    {"--merge", "", set_merging, NULL, "run nothing, and summarise the results in each DIR"},
    {"--window", "PART", set_window, "marked", "summarise what the program has marked, or all of each run"},
    {"-o", "FILE", add_output, NULL, "also write FILE, a .html page, .csv or .json; can be repeated"},
    {"--csv", "", set_csv, NULL, "print CSV instead of text"},
    {"--json", "", set_json, NULL, "print JSON instead of text"},
    {"--help", "", print_help, NULL, "print this"},
    {0},
};

static void print_help(Plan *plan UNUSED, const char *value UNUSED) {
    fputs(introduction, stdout);
    for (const SweepOption *option = sweep_options; option->name; option++) {
        const char *description = option->description;
        print_option(option->name, option->value_name,
                     option->initial ? text_format("%s (default: %s)", description, option->initial)
                                     : description);
    }
    exit(EXIT_SUCCESS);
}

static const SweepOption *find_option(const char *argument) {
    for (const SweepOption *option = sweep_options; option->name; option++)
        if (is_option(argument, option->name))
            return option;
    return NULL;
}

static bool takes_next_argument(const char *option) {
    return !strcmp(option, "-cp") || !strcmp(option, "-classpath") || !strcmp(option, "-p") ||
           (!strncmp(option, "--", 2) && !strchr(option, '=') && strcmp(option, "--enable-preview") != 0);
}

static bool is_varied_by_sweep(const char *option) {
    static const char *const prefixes[] = {"-Xmx", "-Xms", "-XX:MaxHeapSize=", "-XX:InitialHeapSize="};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (!strncmp(option, prefixes[i], strlen(prefixes[i])))
            return true;
    return !strncmp(option, "-XX:+Use", strlen("-XX:+Use")) && !strcmp(option + strlen(option) - 2, "GC");
}

// Looks only at what comes before the class, jar or module. The rest is the program's.
static void check_java_options(char **argument) {
    for (; *argument && **argument == '-' && strcmp(*argument, "--module") != 0; argument++) {
        if (is_varied_by_sweep(*argument))
            fail("the sweep chooses heap and collector, so leave out %s; see --multiples and --collectors",
                 *argument);
        if (find_option(*argument))
            fail("%s must come before the Java arguments", *argument);
        argument += takes_next_argument(*argument) && argument[1];
    }
}

static char **apply_options(Plan *plan, char **arguments) {
    while (*arguments) {
        const char *word = *arguments;
        const SweepOption *option = find_option(word);
        if (option)
            option->apply(plan, take_option(&arguments, option->name, option->value_name));
        else if (image_take_option(&plan->image, &arguments))
            plan->image_option = word;
        else
            break;
    }
    return arguments + (*arguments && !strcmp(*arguments, "--"));
}

// Options may follow folders, which cannot be taken for a program's arguments.
static char **collect_folders(Plan *plan, char **arguments) {
    Words folders = {0};
    for (; *arguments; arguments = apply_options(plan, arguments + 1))
        words_add(&folders, "%s", *arguments);
    if (folders.count == 0)
        words_add(&folders, "%s", plan->directory);
    return folders.items;
}

static void refuse_with_image(bool is_given, const char *what) {
    if (is_given)
        fail("--image only prepares runs for a PC, so it cannot be used with %s", what);
}

static void check_image(const Plan *plan) {
    if (!plan->image.output && plan->image_option)
        fail("%s needs --image", plan->image_option);
    if (!plan->image.output)
        return;
    refuse_with_image(plan->jvms.count > 1 || strcmp(plan->jvms.items[0], "booted") != 0, "--on");
    refuse_with_image(plan->merges, "--merge");
    refuse_with_image(plan->prints_commands, "--print-commands");
    refuse_with_image(plan->run_options.count > 0, "--run-option");
    refuse_with_image(plan->image.checks_itself, "--self-check");
    refuse_with_image(plan->outputs.files.count > 0 || plan->outputs.printed != FORMAT_TEXT ||
                          plan->ignores_window,
                      "-o, --csv, --json or --window; give those to `ibrik report` afterwards");
    image_check_output(&plan->image);
}

void plan_parse(Plan *plan, char **arguments) {
    *plan = (Plan){0};
    for (const SweepOption *option = sweep_options; option->name; option++)
        if (option->initial)
            option->apply(plan, option->initial);
    arguments = apply_options(plan, arguments);
    plan->arguments = plan->merges ? collect_folders(plan, arguments) : arguments;
    if (!*plan->arguments)
        fail("`sweep` needs a class, a jar or a source file; see `ibrik sweep --help`");
    if (!plan->merges)
        check_java_options(plan->arguments);
    check_image(plan);
}
