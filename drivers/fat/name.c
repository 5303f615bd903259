#include "drivers/fat/name.h"

#include <stdio.h>
#include <string.h>
#include <wctype.h>

#include "drivers/utf16.h"

enum { BASE_SIZE = 8, EXTENSION_SIZE = 3, LONGEST_KEPT_EXTENSION = 16, ESCAPE_SIZE = 3 };

// Returns how many bytes the character has, or zero if they are not UTF-8.
static size_t decode(const char *text, uint32_t *character) {
    Utf8Decoder decoder = {0};
    uint32_t characters[2];
    for (size_t i = 0; utf8_decode(&decoder, text[i], characters) == 0;)
        i++;
    *character = characters[0];
    char bytes[UTF8_LONGEST];
    size_t size = utf8_encode(*character, bytes);
    return strncmp(text, bytes, size) == 0 ? size : 0;
}

// The same, but also zero if FAT cannot hold the character at this place in `text`.
static size_t decode_allowed(const char *text, const char *place, uint32_t *character) {
    bool is_last = place[1] == '\0';
    if ((uint8_t)*place < ' ' || *place == 0x7f || strchr("\"*/:<>?\\|", *place) ||
        (*place == '.' && is_last) || (*place == ' ' && (is_last || place == text)))
        return 0;
    return decode(place, character);
}

bool fat_name_from_text(const char *text, FatName *name) {
    name->length = 0;
    for (const char *place = text; *place;) {
        uint32_t character;
        size_t size = decode_allowed(text, place, &character);
        if (size == 0 || name->length + 1 + (character >= FIRST_SUPPLEMENTARY) > FAT_NAME_LIMIT)
            return false;
        name->length += utf16_encode(character, name->units + name->length);
        place += size;
    }
    return name->length > 0;
}

void fat_name_to_text(const FatName *name, char text[FAT_NAME_TEXT_SIZE]) {
    for (unsigned i = 0; i < name->length;) {
        uint32_t character;
        i += utf16_decode(name->units[i], i + 1 < name->length ? name->units[i + 1] : 0, &character);
        text += utf8_encode(character, text);
    }
    *text = '\0';
}

// Copies from `place` up to `end`, but at most `room` bytes, which are never fewer than the units.
static size_t escape(const char *text, const char *place, const char *end, size_t room, char *escaped) {
    size_t length = 0;
    while (place < end) {
        size_t size = decode_allowed(text, place, &(uint32_t){0});
        size = size == UTF8_LONGEST ? 0 : size;
        if (length + (size ? size : ESCAPE_SIZE) > room)
            break;
        length += size ? sprintf(escaped + length, "%.*s", (int)size, place)
                       : sprintf(escaped + length, "%%%02X", (uint8_t)*place);
        place += size ? size : 1;
    }
    escaped[length] = '\0';
    return length;
}

void fat_name_substitute(const char *text, unsigned attempt, char substitute[FAT_NAME_TEXT_SIZE]) {
    const char *end = text + strlen(text), *dot = strrchr(text, '.');
    if (!dot || dot == text || end - dot > LONGEST_KEPT_EXTENSION)
        dot = end;
    char ending[FAT_NAME_LIMIT];
    size_t ending_size = attempt > 1 ? sprintf(ending, "~%u", attempt) : 0;
    ending_size += escape(text, dot, end, ESCAPE_SIZE * LONGEST_KEPT_EXTENSION, ending + ending_size);
    size_t length = escape(text, text, dot, FAT_NAME_LIMIT - ending_size, substitute);
    if (ending_size == 0 && strchr(". ", substitute[length - 1])) // it was cut there
        substitute[length - 1] = '_';
    memcpy(substitute + length, ending, ending_size + 1);
}

static uint32_t fold(uint16_t unit) {
    return unit >= 0x80 ? towupper(unit) : unit >= 'a' && unit <= 'z' ? unit - 'a' + (uint32_t)'A' : unit;
}

bool fat_name_equals(const FatName *first, const FatName *second) {
    if (first->length != second->length)
        return false;
    for (unsigned i = 0; i < first->length; i++)
        if (fold(first->units[i]) != fold(second->units[i]))
            return false;
    return true;
}

uint32_t fat_name_hash(const FatName *name) {
    uint32_t hash = 0;
    for (unsigned i = 0; i < name->length; i++)
        hash = (hash ^ fold(name->units[i])) * 0x9e3779b1;
    return hash ^ hash >> 16;
}

// Short names keep to ASCII, since their code page is unknown.
static size_t copy_shortened(const uint16_t *units, size_t count, uint8_t *field, size_t room) {
    size_t length = 0;
    for (size_t i = 0; i < count && length < room; i++)
        if (units[i] != ' ' && units[i] != '.')
            field[length++] = units[i] >= 0x80 || strchr("+,;=[]", units[i]) ? '_' : fold(units[i]);
    return length;
}

void fat_name_shorten(const FatName *name, unsigned number, uint8_t short_name[FAT_SHORT_NAME_SIZE]) {
    unsigned dot = name->length;
    for (unsigned i = 1; i < name->length; i++)
        dot = name->units[i] == '.' ? i : dot;
    char tail[BASE_SIZE + 1];
    size_t tail_size = number ? snprintf(tail, sizeof tail, "~%u", number % 1000000) : 0;
    memset(short_name, ' ', FAT_SHORT_NAME_SIZE);
    size_t length = copy_shortened(name->units, dot, short_name, BASE_SIZE - tail_size);
    memcpy(short_name + length, tail, tail_size);
    copy_shortened(name->units + dot, name->length - dot, short_name + BASE_SIZE, EXTENSION_SIZE);
}

static void append_field(FatName *name, const uint8_t *field, size_t size) {
    while (size > 0 && field[size - 1] == ' ')
        size--;
    for (size_t i = 0; i < size; i++)
        name->units[name->length++] = field[i];
}

void fat_name_from_short(const uint8_t short_name[FAT_SHORT_NAME_SIZE], FatName *name) {
    name->length = 0;
    append_field(name, short_name, BASE_SIZE);
    if (short_name[BASE_SIZE] != ' ')
        name->units[name->length++] = '.';
    append_field(name, short_name + BASE_SIZE, EXTENSION_SIZE);
}

uint8_t fat_name_checksum(const uint8_t short_name[FAT_SHORT_NAME_SIZE]) {
    uint8_t sum = 0;
    for (size_t i = 0; i < FAT_SHORT_NAME_SIZE; i++)
        sum = (uint8_t)(sum << 7 | sum >> 1) + short_name[i];
    return sum;
}
