// What the parts of the option parser share.
//
// All memory belongs to the Options being filled in, so an error, lack of memory included, can leave by
// longjmp.
#pragma once

#include "jvm/options/flag_rows.h"

#include <setjmp.h>

typedef struct {
    Options *parsed;
    const OptionsHost *host;
    jmp_buf on_error;
    const char *option;     // the one being parsed, as it was written
    const char *place;      // where in an @argument file that is, as "FILE, line N: "; otherwise NULL
    const char *class_path; // before its wildcards are expanded
    bool expands_argument_files;
    bool compiles_at_once;    // -Xcomp
    const char *old_log_file; // -Xloggc
    unsigned old_log_flags;   // -XX:+PrintGCDetails and its kin, as foreign.c numbers them
    TextList ignored;         // the names of HotSpot's options that mean nothing here
    char *unrecognized;       // the complaint about the first unknown option, which a later flag may excuse
} Parser;

typedef enum {
    FORM_ALONE,    // -version
    FORM_JOINED,   // -Xmx1g
    FORM_COLON,    // -ea or -ea:name
    FORM_SEPARATE, // --class-path PATH or --class-path=PATH
} OptionForm;

typedef struct OptionRow {
    const char *names; // separated by spaces
    OptionForm form;
    const char *value_name;
    // The launcher's own options cannot be in JAVA_TOOL_OPTIONS, and the program cannot ask for them.
    enum { FOR_LAUNCHER, FOR_JVM } reader;
    // `value` is NULL if there is none.
    void (*apply)(Parser *parser, const struct OptionRow *row, const char *value);
    const char *text; // for `apply`, like `number`
    int number;
    const char *description; // NULL to leave it out of the help
} OptionRow;

// Ends with a zeroed row.
extern const OptionRow options_table[];

// HotSpot's other flags, separated by spaces.
extern const char options_foreign_switches[], options_foreign_values[];

_Noreturn void options_fail(Parser *parser, const char *format, ...) PRINTF_LIKE(2);
// Zeroed.
void *options_allocate(Parser *parser, size_t size);
char *options_format(Parser *parser, const char *format, ...) PRINTF_LIKE(2);
char *options_copy(Parser *parser, const char *text, size_t length);
char *options_join(Parser *parser, TextList list, char separator);
// Empty parts are kept.
TextList options_split(Parser *parser, const char *text, char separator);
// The array, perhaps moved, with room for one more element.
void *options_grow(Parser *parser, void *array, size_t count, size_t element_size);
#define OPTIONS_APPEND(parser, array, count, ...)                                                     \
    ((array) = options_grow(parser, array, count, sizeof *(array)), (array)[(count)] = (__VA_ARGS__), \
     (count)++)
void options_add(Parser *parser, TextList *list, const char *text);

// Lists of words, separated by spaces.
typedef struct {
    const char *start;
    size_t length;
} Word;
#define FOR_EACH_WORD(word, words) \
    for (Word word = {words, 0}; options_next_word(&(word));) // NOLINT(bugprone-macro-parentheses)
bool options_next_word(Word *word);
bool options_has_word(const char *words, const char *word);

// The search for what a misspelt name was meant to be.
typedef struct {
    const char *misspelt;
    Word nearest; // empty unless one is near enough
    size_t distance;
} Suggestion;
void options_consider(Suggestion *suggestion, const char *words);

typedef struct {
    TextList words, places; // one of each, as Parser's `place`
} ArgumentFile;

// Words as the JDK's launcher reads them from an @argument file and from a variable's value.
ArgumentFile options_read_argument_file(Parser *parser, const char *path);
TextList options_split_variable(Parser *parser, const char *name, const char *value);
char *options_expand_wildcards(Parser *parser, const char *class_path);

void options_set_property(Parser *parser, const char *name, const char *value);
// Notes an option for the one line that lists those that have no effect.
void options_ignore(Parser *parser, const char *option);

// Applies one of the JVM's options in place of the one being parsed, which is the one that the program sees.
void options_apply_instead(Parser *parser, const char *option);

typedef struct {
    const char *text; // all that follows -XX:
    const char *name;
    char sign;         // '+', '-' or NUL
    const char *value; // NULL if there is no '='
} FlagSetting;

// Fails unless a switch has a sign, and any other flag a value.
void options_check_form(Parser *parser, const FlagSetting *setting, bool is_switch);
// Returns false if HotSpot does not know it either.
bool options_apply_foreign_flag(Parser *parser, const FlagSetting *setting);
// After all options, since these flags come in any order.
void options_apply_old_log_flags(Parser *parser);

void options_set_defaults(Options *parsed);
// `text` is what follows -XX:.
void options_apply_flag(Parser *parser, const char *text);
// A number with an optional k, m, g or t.
bool options_parse_size(const char *text, uint64_t *size);
// `text` is what follows -Xlog:, or NULL.
void options_apply_log(Parser *parser, const char *text);
// Each of `selections` is TAG[+TAG...][*][=LEVEL].
void options_add_log(Parser *parser, TextList selections, const char *output, const char *decorators);
