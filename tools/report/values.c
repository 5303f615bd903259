#include "tools/report/values.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/support.h"

static json_t *escape_outside(const char *text, unsigned char highest) {
    char *escaped = allocate_zeroed(4 * strlen(text) + 1), *end = escaped;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        end += sprintf(end, *at < ' ' || *at == 0x7f || *at > highest ? "\\x%02x" : "%c", *at);
    json_t *value = json_string(escaped);
    free(escaped);
    return value;
}

json_t *value_text(const char *text) {
    json_t *value = escape_outside(text, 0xff);
    return value ? value : escape_outside(text, 0x7f);
}

json_t *value_number(double number) {
    if (!isfinite(number))
        return json_null();
    return json_real(round(number * 1e6) / 1e6);
}

double member_number(const json_t *object, const char *key) {
    const json_t *member = json_object_get(object, key);
    return json_is_number(member) ? json_number_value(member) : NAN;
}

const char *member_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

void object_put(json_t *object, const char *key, size_t key_length, json_t *value) {
    char *raw = text_format("%.*s", (int)key_length, key);
    json_t *clean = value_text(raw);
    json_object_set_new(object, json_string_value(clean), value);
    json_decref(clean);
    free(raw);
}

bool array_contains(const json_t *array, const json_t *value) {
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_equal(json_array_get(array, i), value))
            return true;
    return false;
}

void notes_add(json_t *notes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    json_t *note = value_text(text);
    if (!array_contains(notes, note))
        json_array_append(notes, note);
    json_decref(note);
    free(text);
}
