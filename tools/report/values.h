// JSON values made from measurements, and from text that may hold any bytes.
#pragma once

#include <jansson.h>

#include "kernel/base.h"

// Control characters, and bytes that are not UTF-8, are spelled as \xNN.
json_t *value_text(const char *text);
// Rounded to six decimals. Null if it is not finite, which stands for "not known".
json_t *value_number(double number);
// NAN unless the member is a number.
double member_number(const json_t *object, const char *key);
// Empty unless the member is a string.
const char *member_text(const json_t *object, const char *key);

// Takes over `value`.
void object_put(json_t *object, const char *key, size_t key_length, json_t *value);
bool array_contains(const json_t *array, const json_t *value);
// Adds a sentence to an array, unless it is there already.
void notes_add(json_t *notes, const char *format, ...) PRINTF_LIKE(2);
