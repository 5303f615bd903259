// Parsing -XX flags.
#include "jvm/options/parser.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define ANY UINT64_MAX

const FlagRow options_flags[] = {
#define X(type, flag, field, initial, least, greatest, description)                                \
    {FLAG_##type, #flag,   description, offsetof(Options, field), offsetof(Options, is_set.field), \
     least,       greatest},
    FLAGS(X)
#undef X
        {0},
};

const FlagRow options_collectors[] = {
#define X(flag, plan, text) {.name = #flag, .description = (text)},
    COLLECTOR_FLAGS(X)
#undef X
        {0},
};

void options_set_defaults(Options *parsed) {
    *parsed = (Options){
#define X(type, flag, field, initial, ...) .field = (initial),
        FLAGS(X)
#undef X
    };
}

bool options_parse_size(const char *text, uint64_t *size) {
    static const char digits[] = "0123456789abcdef", units[] = "kmgt";
    unsigned base = text[0] == '0' && tolower((uint8_t)text[1]) == 'x' ? 16 : 10;
    const char *start = base == 16 ? text + 2 : text, *digit;
    for (*size = 0, text = start; (digit = memchr(digits, tolower((uint8_t)*text), base)); text++)
        if (__builtin_mul_overflow(*size, base, size) || __builtin_add_overflow(*size, digit - digits, size))
            return false;
    if (text == start || !*text)
        return text != start;
    const char *unit = strchr(units, tolower((uint8_t)*text));
    return unit && !text[1] && !__builtin_mul_overflow(*size, KIB << 10 * (unit - units), size);
}

void options_check_form(Parser *parser, const FlagSetting *setting, bool is_switch) {
    if (is_switch && !setting->sign)
        options_fail(parser, "Missing +/- setting for VM option '%s'", setting->text);
    if (!is_switch && setting->sign)
        options_fail(parser, "Unexpected +/- setting in VM option '%s'", setting->text + 1);
    if (is_switch == (setting->value != NULL))
        options_fail(parser, "Improperly specified VM option '%s'", setting->text + is_switch);
}

static bool parse_value(Parser *parser, const FlagRow *row, const FlagSetting *setting, void *field) {
    char *end;
    switch (row->type) {
    case FLAG_BOOLEAN: *(bool *)field = setting->sign == '+'; return true;
    case FLAG_TEXT: *(const char **)field = options_format(parser, "%s", setting->value); return true;
    case FLAG_REAL:
        *(double *)field = strtod(setting->value, &end);
        return isdigit((uint8_t)*setting->value) && !*end && *(double *)field >= (double)row->least &&
               *(double *)field <= (double)row->greatest;
    default:
        return options_parse_size(setting->value, field) && *(uint64_t *)field >= row->least &&
               *(uint64_t *)field <= row->greatest;
    }
}

static void set_flag(Parser *parser, const FlagRow *row, const FlagSetting *setting) {
    options_check_form(parser, setting, row->type == FLAG_BOOLEAN);
    if (!parse_value(parser, row, setting, (char *)parser->parsed + row->offset))
        options_fail(parser, "Improperly specified VM option '%s': it takes a number from %llu to %llu",
                     setting->text, (unsigned long long)row->least, (unsigned long long)row->greatest);
    ((bool *)parser->parsed)[row->is_set_offset] = true;
}

static void choose_collector(Parser *parser, const FlagSetting *setting, CollectorChoice choice) {
    Options *parsed = parser->parsed;
    options_check_form(parser, setting, true);
    // ParNew is the young collector of CMS, and many command lines name both.
    if (choice == COLLECTOR_par_new && parsed->collector == COLLECTOR_cms)
        return;
    bool is_refined = choice == COLLECTOR_cms && parsed->collector == COLLECTOR_par_new;
    if (setting->sign == '+' && parsed->is_set.collector && parsed->collector != choice && !is_refined)
        options_fail(parser, "Error: Multiple garbage collectors selected: %s and %s",
                     options_collectors[parsed->collector].name, setting->name);
    if (setting->sign == '+' || parsed->collector == choice) {
        parsed->is_set.collector = setting->sign == '+';
        parsed->collector = parsed->is_set.collector ? choice : 0;
    }
}

static const FlagRow *find_row(const FlagRow *row, const char *name) {
    while (row->name && strcmp(row->name, name) != 0)
        row++;
    return row->name ? row : NULL;
}

static char *describe_unrecognized(Parser *parser, const FlagSetting *setting) {
    Suggestion suggestion = {.misspelt = setting->name};
    for (const FlagRow *row = options_flags; row->name; row++)
        options_consider(&suggestion, row->name);
    for (const FlagRow *row = options_collectors; row->name; row++)
        options_consider(&suggestion, row->name);
    options_consider(&suggestion, options_foreign_switches);
    options_consider(&suggestion, options_foreign_values);
    char *text = options_format(parser, "Unrecognized VM option '%s'", setting->text + (setting->sign != 0));
    if (!suggestion.nearest.length)
        return text;
    char *name = options_copy(parser, suggestion.nearest.start, suggestion.nearest.length);
    const FlagRow *row = find_row(options_flags, name);
    bool has_value = row ? row->type != FLAG_BOOLEAN : options_has_word(options_foreign_values, name);
    return options_format(
        parser, has_value ? "%s\nDid you mean '%s=<value>'?" : "%s\nDid you mean '(+/-)%s'?", text, name);
}

void options_apply_flag(Parser *parser, const char *text) {
    char sign = (char)(*text == '+' || *text == '-' ? *text : 0);
    const char *name = text + (sign != 0), *end = name + strcspn(name, "=:");
    FlagSetting setting = {text, options_copy(parser, name, end - name), sign, *end ? end + 1 : NULL};
    const FlagRow *row;
    if ((row = find_row(options_flags, setting.name)))
        set_flag(parser, row, &setting);
    else if ((row = find_row(options_collectors, setting.name)))
        choose_collector(parser, &setting, row - options_collectors);
    else if (!options_apply_foreign_flag(parser, &setting) && !parser->unrecognized)
        parser->unrecognized = describe_unrecognized(parser, &setting);
}
