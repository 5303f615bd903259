// The forms of text, names and descriptors.
#include "jvm/classfile/descriptor.h"
#include "jvm/classfile/parse.h"

#include <string.h>

typedef enum { CLASS_NAME, FIELD_NAME, METHOD_NAME, FIELD_DESCRIPTOR, METHOD_DESCRIPTOR } Form;

// The length of the character of two or three bytes at `at`, or 0 if it is malformed.
static size_t multibyte_length(const uint8_t *at, size_t available, bool allows_overlong) {
    size_t length = at[0] >> 5 == 0x6 ? 2 : at[0] >> 4 == 0xe ? 3 : 0;
    if (length == 0 || length > available)
        return 0;
    unsigned character = at[0] & (length == 2 ? 0x1f : 0x0f);
    for (size_t i = 1; i < length; i++) {
        if (at[i] >> 6 != 0x2)
            return 0;
        character = character << 6 | (at[i] & 0x3f);
    }
    bool is_shortest = length == 2 ? character == 0 || character >= 0x80 : character >= 0x800;
    return is_shortest || allows_overlong ? length : 0;
}

void parse_check_utf8(Parser *parser, Bytes text) {
    if (bytes_are_plain(text.data, text.length))
        return;
    for (size_t at = 0; at < text.length;) {
        size_t length = 1;
        if (UNLIKELY((int8_t)text.data[at] <= 0))
            length = multibyte_length(text.data + at, text.length - at, !parse_since(parser, JAVA_1_4));
        PARSE_CHECK(parser, length > 0, "Illegal UTF8 string in constant pool");
        at += length;
    }
}

// Before Java 5, names were the language's identifiers. We take every non-ASCII character for a letter.
static const char *skip_identifier(const char *text, const char *end, Form kind) {
    const char *at = text;
    for (; at < end; at++) {
        bool is_letter =
            ((*at | 0x20) >= 'a' && (*at | 0x20) <= 'z') || *at == '_' || *at == '$' || *at & 0x80;
        bool is_digit = *at >= '0' && *at <= '9';
        bool is_separator = kind == CLASS_NAME && *at == '/' && (at == text || at[-1] != '/');
        if (!is_letter && !is_separator && !(is_digit && at > text))
            break;
    }
    return at;
}

static bool is_name(const Parser *parser, const char *text, const char *end, Form kind) {
    if (!parse_since(parser, JAVA_5))
        return text < end && skip_identifier(text, end, kind) == end;
    for (const char *at = text; at < end; at++) {
        if (*at == '.' || *at == ';' || *at == '[' || (kind == METHOD_NAME && (*at == '<' || *at == '>')))
            return false;
        if (*at == '/' && (kind != CLASS_NAME || at == text || at + 1 == end || at[1] == '/'))
            return false;
    }
    return text < end;
}

static const char *skip_class_type(Parser *parser, const char *name) {
    const char *semicolon = strchr(name, ';');
    if (!semicolon)
        return NULL;
    bool is_legal = is_name(parser, name, semicolon, CLASS_NAME);
    PARSE_CHECK(parser, is_legal || !parse_since(parser, JAVA_5),
                "Class name is empty or contains illegal character in descriptor");
    return is_legal ? semicolon + 1 : NULL;
}

// What follows the field type at `text`, or NULL if there is none there.
static const char *skip_field_type(Parser *parser, const char *text) {
    for (unsigned dimensions = 1; *text == '['; dimensions++, text++)
        PARSE_CHECK(parser, dimensions <= 255, "Array type descriptor has more than 255 dimensions");
    if (*text == 'L')
        return skip_class_type(parser, text + 1);
    return descriptor_type(*text) < TYPE_REFERENCE ? text + 1 : NULL;
}

static bool is_field_type(Parser *parser, const char *text) {
    const char *end = skip_field_type(parser, text);
    return end && *end == '\0';
}

static bool is_method_type(Parser *parser, const char *text) {
    if (*text++ != '(')
        return false;
    while (text && *text != ')')
        text = skip_field_type(parser, text);
    return text && ((text[1] == 'V' && text[2] == '\0') || is_field_type(parser, text + 1));
}

static bool check_form(Parser *parser, const Symbol *symbol, Form form) {
    const char *text = symbol->text;
    bool passes = form == METHOD_DESCRIPTOR  ? is_method_type(parser, text)
                  : form == FIELD_DESCRIPTOR ? is_field_type(parser, text)
                                             : is_name(parser, text, text + symbol->length, form);
    if (passes && parse_since(parser, JAVA_5))
        ((Symbol *)symbol)->forms |= 1 << form;
    return passes;
}

// Most names and descriptors come up again and again, so a symbol remembers what it has passed for.
ALWAYS_INLINE bool has_form(Parser *parser, const Symbol *symbol, Form form) {
    return (symbol->forms >> form & 1 && parse_since(parser, JAVA_5)) || check_form(parser, symbol, form);
}

static bool name_passes(Parser *parser, const Symbol *name, Form form) {
    return !parser->is_strict || parser->source->has_lenient_names || has_form(parser, name, form);
}

void parse_check_class_name(Parser *parser, const Symbol *name) {
    bool is_legal =
        name->text[0] == '[' ? is_field_type(parser, name->text) : name_passes(parser, name, CLASS_NAME);
    PARSE_CHECK(parser, is_legal, "Illegal class name \"%s\"", name->text);
}

void parse_check_field_name(Parser *parser, const Symbol *name) {
    if (!name_passes(parser, name, FIELD_NAME))
        PARSE_FAIL(parser, "Illegal field name \"%s\" in class %s", name->text, parser->class_name);
}

// The JVM takes any name that starts with '<' for a special one, so that is checked even in trusted classes.
void parse_check_method_name(Parser *parser, const Symbol *name) {
    bool is_legal = name->text[0] == '<' ? symbol_equals(name, "<init>") || symbol_equals(name, "<clinit>")
                                         : name_passes(parser, name, METHOD_NAME);
    if (!is_legal)
        PARSE_FAIL(parser, "Illegal method name \"%s\" in class %s", name->text, parser->class_name);
}

void parse_refuse_descriptor(Parser *parser, const char *kind, const char *name, const Symbol *descriptor) {
    PARSE_FAIL(parser, "%s \"%s\" in class %s has illegal signature \"%s\"", kind, name, parser->class_name,
               descriptor->text);
}

void parse_check_field_descriptor(Parser *parser, const Symbol *name, const Symbol *descriptor) {
    if (parser->is_strict && !has_form(parser, descriptor, FIELD_DESCRIPTOR))
        parse_refuse_descriptor(parser, "Field", name->text, descriptor);
}

void parse_check_method_descriptor(Parser *parser, const char *name, const Symbol *descriptor) {
    if (parser->is_strict && !has_form(parser, descriptor, METHOD_DESCRIPTOR))
        parse_refuse_descriptor(parser, "Method", name, descriptor);
}

void parse_check_special_method(Parser *parser, const Symbol *name, const Symbol *descriptor) {
    if (!parser->is_strict || name->text[0] != '<')
        return;
    bool needs_no_parameters = parse_since(parser, JAVA_7) && symbol_equals(name, "<clinit>");
    if (descriptor_return_type(descriptor->text) != TYPE_VOID ||
        (needs_no_parameters && descriptor->length != 3))
        parse_refuse_descriptor(parser, "Method", name->text, descriptor);
}
