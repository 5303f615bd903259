// Reads the command line and the variables that add to it, in the order in which later options win.
#include "jvm/options/parser.h"

#include <stdlib.h>
#include <string.h>

#define SOURCE_LAUNCHER "jdk.compiler/com.sun.tools.javac.launcher.Main"

Options options;

typedef struct {
    TextList words;       // what is left of them
    ArgumentFile file;    // what is left of it, which comes first
    const char *variable; // where they come from, or NULL for the command line
    bool is_for_launcher; // it may hold the launcher's options and @argument files
} Source;

static Property *find_property(const Options *parsed, const char *name) {
    for (size_t i = 0; i < parsed->property_count; i++)
        if (strcmp(parsed->properties[i].name, name) == 0)
            return &parsed->properties[i];
    return NULL;
}

const char *options_property(const Options *parsed, const char *name) {
    const Property *property = find_property(parsed, name);
    return property ? property->value : NULL;
}

void options_set_property(Parser *parser, const char *name, const char *value) {
    Options *parsed = parser->parsed;
    Property *known = find_property(parsed, name);
    Property property = {options_format(parser, "%s", name), options_format(parser, "%s", value)};
    if (known)
        *known = property;
    else
        OPTIONS_APPEND(parser, parsed->properties, parsed->property_count, property);
}

void options_ignore(Parser *parser, const char *option) {
    options_add(parser, &parser->ignored, option);
}

static const char *take(TextList *list) {
    return list->count ? (list->count--, *list->items++) : NULL;
}

static bool is_at_sign_special(const Parser *parser, const Source *source) {
    return source->is_for_launcher && parser->expands_argument_files;
}

// The file of further arguments that the word stands for, or NULL.
static const char *file_named_by(const Parser *parser, const Source *source, const char *word) {
    static const char flag[] = "-XX:VMOptionsFile=";
    bool is_programs = parser->parsed->main && !source->variable;
    if (!is_programs && strncmp(word, flag, strlen(flag)) == 0)
        return word + strlen(flag);
    return is_at_sign_special(parser, source) && word[0] == '@' && word[1] && word[1] != '@' ? word + 1
                                                                                             : NULL;
}

static const char *take_expanded(Parser *parser, Source *source) {
    while (!source->file.words.count) {
        const char *word = take(&source->words);
        if (!word)
            return NULL;
        parser->place = NULL;
        const char *file = file_named_by(parser, source, word);
        if (!file)
            return word + (is_at_sign_special(parser, source) && strncmp(word, "@@", 2) == 0);
        source->file = options_read_argument_file(parser, file);
    }
    parser->place = take(&source->file.places);
    return take(&source->file.words);
}

static const char *next_word(Parser *parser, Source *source) {
    const char *word = take_expanded(parser, source);
    if (word && !source->variable)
        options_add(parser, &parser->parsed->command_line, word);
    return word;
}

// `*value` is what follows the name within the option, or NULL.
static bool row_matches(const OptionRow *row, const char *option, const char **value) {
    FOR_EACH_WORD (name, row->names) {
        if (strncmp(option, name.start, name.length) != 0)
            continue;
        const char *rest = option + name.length;
        bool has_separator = (row->form == FORM_COLON && *rest == ':') ||
                             (row->form == FORM_SEPARATE && *rest == '=' && option[1] == '-');
        *value = row->form == FORM_JOINED ? rest : has_separator ? rest + 1 : NULL;
        if (*value || !*rest)
            return true;
    }
    return false;
}

static void note_unrecognized(Parser *parser, const Source *source, const char *option) {
    Suggestion suggestion = {.misspelt = options_copy(parser, option, strcspn(option, "=:"))};
    for (const OptionRow *row = options_table; row->names; row++)
        if (source->is_for_launcher || row->reader == FOR_JVM)
            options_consider(&suggestion, row->names);
    char *text = options_format(parser, "Unrecognized option: %s", option);
    if (source->variable)
        text = options_format(parser, "%s in %s", text, source->variable);
    if (suggestion.nearest.length)
        text = options_format(parser, "%s\nDid you mean '%.*s'?", text, (int)suggestion.nearest.length,
                              suggestion.nearest.start);
    if (!parser->unrecognized)
        parser->unrecognized = text;
}

static const char *separate_value(Parser *parser, Source *source, const OptionRow *row, const char *value) {
    if (!value && source->is_for_launcher)
        value = next_word(parser, source);
    bool may_be_anything = strcmp(row->value_name, "PATH") == 0;
    if (!value || (!may_be_anything && (!*value || *value == '-')))
        options_fail(parser, "Error: %s requires %s", parser->option, row->value_name);
    return value;
}

// The last, zeroed row if there is none.
static const OptionRow *find_row(const char *option, const char **value) {
    const OptionRow *row = options_table;
    while (row->names && !row_matches(row, option, value))
        row++;
    return row;
}

void options_apply_instead(Parser *parser, const char *option) {
    const char *value = NULL;
    const OptionRow *row = find_row(option, &value);
    row->apply(parser, row, value);
}

static void apply_option(Parser *parser, Source *source, const char *option) {
    const char *value = NULL;
    const OptionRow *row = find_row(option, &value);
    if (!row->names || (row->reader == FOR_LAUNCHER && !source->is_for_launcher)) {
        note_unrecognized(parser, source, option);
        return;
    }
    parser->option = option;
    if (row->form == FORM_SEPARATE) { // programs see such options under their last, long name
        value = separate_value(parser, source, row, value);
        option = options_format(parser, "%s=%s", strstr(row->names, "--"), value);
    }
    if (row->reader == FOR_JVM)
        options_add(parser, &parser->parsed->vm_arguments, option);
    row->apply(parser, row, value);
}

static const char *variable_value(const Parser *parser, const char *name) {
    size_t length = strlen(name);
    for (char *const *entry = parser->host->environment; entry && *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    return NULL;
}

static bool is_final(LaunchAction action) {
    return action == ACTION_VERSION || action == ACTION_HELP;
}

static void apply_variable(Parser *parser, const char *name, bool is_for_launcher) {
    Options *parsed = parser->parsed;
    const char *value = variable_value(parser, name);
    if (!value)
        return;
    options_add(parser, &parsed->notices,
                options_format(parser, "%sPicked up %s: %s", is_for_launcher ? "NOTE: " : "", name, value));
    parser->place = NULL;
    Source source = {.words = options_split_variable(parser, name, value),
                     .variable = name,
                     .is_for_launcher = is_for_launcher};
    for (const char *word; (word = next_word(parser, &source));) {
        if (is_for_launcher && word[0] != '-')
            options_fail(parser, "Error: Cannot specify main class in environment variable %s", name);
        apply_option(parser, &source, word);
        if (is_for_launcher && (parsed->mode == LAUNCH_JAR || parsed->main || is_final(parsed->action)))
            options_fail(parser, "Error: Option %s is not allowed in environment variable %s", word, name);
    }
}

static bool is_source_file(const Parser *parser, const char *name) {
    const char *extension = strrchr(name, '.');
    char *contents;
    size_t size;
    if (!extension || strcmp(extension, ".java") != 0 ||
        parser->host->read_file(name, &contents, &size) != STATUS_OK)
        return false;
    free(contents);
    return true;
}

static void set_main(Parser *parser, Source *source, const char *word) {
    Options *parsed = parser->parsed;
    if (parsed->mode == LAUNCH_NOTHING)
        parsed->mode = is_source_file(parser, word) ? LAUNCH_SOURCE : LAUNCH_CLASS;
    parsed->main = options_format(parser, "%s", parsed->mode == LAUNCH_SOURCE ? SOURCE_LAUNCHER : word);
    if (parsed->mode == LAUNCH_SOURCE) {
        apply_option(parser, source, "--add-modules=ALL-DEFAULT");
        options_add(parser, &parsed->arguments, word);
    }
}

static void apply_command_line(Parser *parser, TextList words) {
    Options *parsed = parser->parsed;
    Source source = {.words = words, .is_for_launcher = true};
    const char *word;
    while (!parsed->main && !is_final(parsed->action) && (word = next_word(parser, &source))) {
        bool was_all_known = !parser->unrecognized;
        if (word[0] == '-')
            apply_option(parser, &source, word);
        else
            set_main(parser, &source, word);
        if (was_all_known && parser->unrecognized && parser->place)
            parser->unrecognized = options_format(parser, "%s%s", parser->place, parser->unrecognized);
    }
    parser->expands_argument_files = false;
    while (parsed->main && (word = next_word(parser, &source)))
        options_add(parser, &parsed->arguments, word);
}

static void set_launch_properties(Parser *parser) {
    Options *parsed = parser->parsed;
    const char *class_path = parser->class_path;
    if (!class_path && !options_property(parsed, "java.class.path"))
        class_path = variable_value(parser, "CLASSPATH") ?: parsed->mode == LAUNCH_MODULE ? "" : ".";
    if (parsed->mode == LAUNCH_JAR && parsed->main)
        options_set_property(parser, "java.class.path", parsed->main);
    else if (class_path)
        options_set_property(parser, "java.class.path", options_expand_wildcards(parser, class_path));
    if (parsed->main)
        options_set_property(parser, "sun.java.command",
                             options_format(parser, "%s%s%s", parsed->main,
                                            parsed->arguments.count ? " " : "",
                                            options_join(parser, parsed->arguments, ' ')));
}

static void check_whole(Parser *parser) {
    const Options *parsed = parser->parsed;
    parser->place = NULL;
    if (parser->unrecognized && !parsed->ignore_unrecognized)
        options_fail(parser, "%s", parser->unrecognized);
    if (parsed->is_set.max_heap_size && parsed->max_heap_size < 2 * MIB)
        options_fail(parser, "Error: Too small maximum heap");
    if (parsed->is_set.max_heap_size && parsed->initial_heap_size > parsed->max_heap_size)
        options_fail(parser, "Error: Initial heap size set to a larger value than the maximum heap size");
    if (!parsed->main && parsed->mode == LAUNCH_JAR && !is_final(parsed->action))
        options_fail(parser, "Error: -jar requires jar file specification");
    if (!parsed->main && (parsed->action == ACTION_RUN || parsed->action == ACTION_DRY_RUN))
        options_fail(parser, "Error: nothing to run; name a class, a .java file, -jar FILE or -m MODULE");
}

static void parse(Parser *parser, TextList words) {
    apply_variable(parser, "JAVA_TOOL_OPTIONS", false);
    apply_variable(parser, "JDK_JAVA_OPTIONS", true);
    apply_command_line(parser, words);
    apply_variable(parser, "_JAVA_OPTIONS", false);
    check_whole(parser);
    options_apply_old_log_flags(parser);
    if (parser->compiles_at_once) {
        parser->parsed->background_compilation = false;
        parser->parsed->compile_threshold = 0;
    }
    set_launch_properties(parser);
    if (parser->ignored.count)
        options_add(parser, &parser->parsed->notices,
                    options_format(parser, "Ibrik warning: these options have no effect here: %s",
                                   options_join(parser, parser->ignored, ' ')));
}

bool options_parse(Options *parsed, const OptionsHost *host, int count, char *const *arguments) {
    options_set_defaults(parsed);
    parsed->java_home = host->java_home;
    Parser parser = {.parsed = parsed, .host = host, .expands_argument_files = true};
    if (setjmp(parser.on_error))
        return false;
    parse(&parser, (TextList){(char **)arguments, count});
    return true;
}
