// The texts that are made from the tables: the help, the reference page and the report of flags.
#include "jvm/options/page.h"
#include "jvm/options/parser.h"

#include <stdio.h>
#include <string.h>

enum { LINE_SIZE = 256, SYNOPSIS_WIDTH = 36 };

static void write_value(const Options *parsed, const FlagRow *row, char *text, size_t size) {
    const void *field = options_flag_field(parsed, row);
    if (row->type == FLAG_BOOLEAN)
        snprintf(text, size, "%s", *(const bool *)field ? "true" : "false");
    else if (row->type == FLAG_REAL)
        snprintf(text, size, "%f", *(const double *)field);
    else if (row->type == FLAG_TEXT)
        snprintf(text, size, "%s", *(const char *const *)field ?: "");
    else
        snprintf(text, size, "%llu", (unsigned long long)*(const uint64_t *)field);
}

typedef void EntryPrinter(Page *page, const char *synopsis, const char *description);

static void print_help_entry(Page *page, const char *synopsis, const char *description) {
    if (strlen(synopsis) >= SYNOPSIS_WIDTH)
        page_print(page, "  %s\n  %*s%s\n", synopsis, SYNOPSIS_WIDTH, "", description);
    else
        page_print(page, "  %-*s%s\n", SYNOPSIS_WIDTH, synopsis, description);
}

static void print_escaped(Page *page, const char *text, const char *special) {
    for (; *text; text++)
        page_print(page, strchr(special, *text) ? "\\%c" : "%c", *text);
}

static void print_table_entry(Page *page, const char *synopsis, const char *description) {
    page_print(page, "| `");
    print_escaped(page, synopsis, "|");
    page_print(page, "` | ");
    print_escaped(page, description, "|*");
    page_print(page, " |\n");
}

static void print_options(Page *page, EntryPrinter *print_entry) {
    static const char *const around_value[][2] = {[FORM_ALONE] = {"", ""},
                                                  [FORM_JOINED] = {"", ""},
                                                  [FORM_COLON] = {"[:", "]"},
                                                  [FORM_SEPARATE] = {" ", ""}};
    for (const OptionRow *row = options_table; row->names; row++) {
        char synopsis[LINE_SIZE], *end = synopsis;
        if (!row->description)
            continue;
        FOR_EACH_WORD (name, row->names)
            end += sprintf(end, "%s%.*s", end == synopsis ? "" : ", ", (int)name.length, name.start);
        sprintf(end, "%s%s%s", around_value[row->form][0], row->value_name ?: "", around_value[row->form][1]);
        print_entry(page, synopsis, row->description);
    }
    print_entry(page, "@FILE, -XX:VMOptionsFile=FILE", "read more arguments from FILE");
}

static void print_collectors(Page *page, EntryPrinter *print_entry) {
    for (const FlagRow *row = options_collectors; row->name; row++) {
        char synopsis[LINE_SIZE];
        snprintf(synopsis, sizeof synopsis, "-XX:+%s", row->name);
        print_entry(page, synopsis, row->description);
    }
}

// Zero and the greatest number stand for "chosen at start-up" and "no limit", so they are not shown.
static void describe_default(const FlagRow *row, char *text, size_t size) {
    Options defaults;
    options_set_defaults(&defaults);
    const void *field = options_flag_field(&defaults, row);
    unsigned long long number =
        row->type == FLAG_SIZE || row->type == FLAG_NUMBER ? *(const uint64_t *)field : 0;
    *text = '\0';
    if (row->type == FLAG_BOOLEAN && *(const bool *)field)
        snprintf(text, size, " (default on)");
    else if (row->type == FLAG_REAL && *(const double *)field != 0)
        snprintf(text, size, " (default %g)", *(const double *)field);
    else if (number && row->type == FLAG_SIZE && number % MIB == 0)
        snprintf(text, size, " (default %llum)", number / MIB);
    else if (number && number != UINT64_MAX)
        snprintf(text, size, " (default %llu)", number);
}

static void print_flags(Page *page, EntryPrinter *print_entry) {
    static const char *const value_names[] = {[FLAG_BOOLEAN] = "",
                                              [FLAG_SIZE] = "=SIZE",
                                              [FLAG_NUMBER] = "=N",
                                              [FLAG_REAL] = "=N",
                                              [FLAG_TEXT] = "=TEXT"};
    for (const FlagRow *row = options_flags; row->name; row++) {
        char synopsis[LINE_SIZE], initial[LINE_SIZE], description[2 * LINE_SIZE];
        snprintf(synopsis, sizeof synopsis, "-XX:%s%s%s", row->type == FLAG_BOOLEAN ? "[+-]" : "", row->name,
                 value_names[row->type]);
        describe_default(row, initial, sizeof initial);
        snprintf(description, sizeof description, "%s%s", row->description, initial);
        print_entry(page, synopsis, description);
    }
}

static void print_sections(Page *page, const char *before_title, const char *after_title,
                           EntryPrinter *print_entry) {
    page_print(page, "\n%sOptions%s", before_title, after_title);
    print_options(page, print_entry);
    page_print(page, "\n%sCollectors%s", before_title, after_title);
    print_collectors(page, print_entry);
    page_print(page, "\n%sFlags%s", before_title, after_title);
    print_flags(page, print_entry);
}

static const char usage[] = "    [OPTIONS] CLASS [ARGUMENTS]\n"
                            "    [OPTIONS] -jar FILE [ARGUMENTS]\n"
                            "    [OPTIONS] -m MODULE[/CLASS] [ARGUMENTS]\n"
                            "    [OPTIONS] FILE.java [ARGUMENTS]\n";

static const char notes[] =
    "A SIZE is in bytes, or ends in k, m, g or t. Without -cp, the class path is CLASSPATH, or else the\n"
    "working directory. Options are read from JAVA_TOOL_OPTIONS, JDK_JAVA_OPTIONS, the command line and\n"
    "_JAVA_OPTIONS, in that order, and later ones win.\n\n"
    "Java 8's flags for the GC log become an -Xlog: PrintGC, PrintGCDetails, PrintGCDateStamps, "
    "PrintHeapAtGC,\n"
    "PrintTenuringDistribution and PrintGCApplicationStoppedTime. AlwaysTenure, NeverTenure, "
    "AutoBoxCacheMax\n"
    "and ParallelCMSThreads work too, and CrashOnOutOfMemoryError is taken for ExitOnOutOfMemoryError.\n"
    "HotSpot's other flags are accepted, and one warning lists them. So is a flag that selects\n"
    "Shenandoah, which is not implemented. Agents (-javaagent, -agentlib, -agentpath) are refused.\n";

char *options_help(void) {
    Page page = {0};
    page_print(&page, "Java arguments, as for `java`:\n%s", usage);
    print_sections(&page, "", ":\n", print_help_entry);
    page_print(&page, "\n%s", notes);
    return page_finish(&page);
}

char *options_reference(void) {
    Page page = {0};
    page_print(&page,
               "# Java options\n\n<!-- `make docs/options.md` writes this page from jvm/options/. -->\n\n");
    page_print(&page, "After its own options, `ibrik run` takes the arguments that `java` takes:\n\n%s\n%s",
               usage, notes);
    print_sections(&page, "## ", "\n\n| Option | Meaning |\n|---|---|\n", print_table_entry);
    return page_finish(&page);
}

// Start-up fills these in if the user has not.
static bool is_always_shown(const FlagRow *row) {
    return options_has_word("MaxHeapSize InitialHeapSize", row->name);
}

static void print_command_line_flags(Page *page, const Options *parsed) {
    for (const FlagRow *row = options_flags; row->name; row++) {
        char value[LINE_SIZE];
        write_value(parsed, row, value, sizeof value);
        if (row->type == FLAG_BOOLEAN && options_flag_is_set(parsed, row))
            page_print(page, "-XX:%c%s ", *(const bool *)options_flag_field(parsed, row) ? '+' : '-',
                       row->name);
        else if (options_flag_is_set(parsed, row) || is_always_shown(row))
            page_print(page, "-XX:%s=%s ", row->name, value);
    }
    page_print(page, "-XX:+%s \n", options_collectors[parsed->collector].name);
}

static void print_final_flag(Page *page, const FlagRow *row, const char *value, bool was_given) {
    static const char *const type_names[] = {[FLAG_BOOLEAN] = "bool",
                                             [FLAG_SIZE] = "size_t",
                                             [FLAG_NUMBER] = "uintx",
                                             [FLAG_REAL] = "double",
                                             [FLAG_TEXT] = "ccstr"};
    page_print(page, "%9s %-40s = %-30s %20s {%s}\n", type_names[row->type], row->name, value, "{product}",
               was_given ? "command line" : "default");
}

static void print_final_flags(Page *page, const Options *parsed) {
    page_print(page, "[Global flags]\n");
    for (const FlagRow *row = options_flags; row->name; row++) {
        char value[LINE_SIZE];
        write_value(parsed, row, value, sizeof value);
        print_final_flag(page, row, value, options_flag_is_set(parsed, row));
    }
    for (const FlagRow *row = options_collectors; row->name; row++) {
        bool is_chosen = row == &options_collectors[parsed->collector];
        print_final_flag(page, row, is_chosen ? "true" : "false", is_chosen && parsed->is_set.collector);
    }
}

char *options_flag_report(const Options *parsed) {
    Page page = {0};
    if (parsed->print_command_line_flags)
        print_command_line_flags(&page, parsed);
    if (parsed->print_flags_final)
        print_final_flags(&page, parsed);
    return page_finish(&page);
}
