// The parser's memory, texts and lists.
#include "jvm/options/parser.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct OptionsBlock {
    struct OptionsBlock *next;
    uint64_t contents[];
} OptionsBlock;

void *options_allocate(Parser *parser, size_t size) {
    OptionsBlock *block = calloc(1, sizeof *block + size);
    if (!block) {
        parser->parsed->error = "Error: not enough memory for the command line";
        longjmp(parser->on_error, 1);
    }
    block->next = parser->parsed->blocks;
    parser->parsed->blocks = block;
    return block->contents;
}

void options_destroy(Options *parsed) {
    while (parsed->blocks) {
        OptionsBlock *block = parsed->blocks;
        parsed->blocks = block->next;
        free(block);
    }
}

static char *format_list(Parser *parser, const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    size_t size = vsnprintf(NULL, 0, format, copy) + 1;
    va_end(copy);
    char *text = options_allocate(parser, size);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *options_format(Parser *parser, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(parser, format, arguments);
    va_end(arguments);
    return text;
}

void options_fail(Parser *parser, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *complaint = format_list(parser, format, arguments);
    va_end(arguments);
    parser->parsed->error = options_format(parser, "%s%s", parser->place ?: "", complaint);
    longjmp(parser->on_error, 1);
}

char *options_copy(Parser *parser, const char *text, size_t length) {
    return memcpy(options_allocate(parser, length + 1), text, length);
}

// An array's capacity is the least power of two that holds it.
void *options_grow(Parser *parser, void *array, size_t count, size_t element_size) {
    if (count & (count - 1))
        return array;
    void *larger = options_allocate(parser, MAX(2 * count, 1) * element_size);
    return count ? memcpy(larger, array, count * element_size) : larger;
}

void options_add(Parser *parser, TextList *list, const char *text) {
    OPTIONS_APPEND(parser, list->items, list->count, options_copy(parser, text, strlen(text)));
}

char *options_join(Parser *parser, TextList list, char separator) {
    size_t size = 1;
    for (size_t i = 0; i < list.count; i++)
        size += strlen(list.items[i]) + 1;
    char *text = options_allocate(parser, size), *end = text;
    for (size_t i = 0; i < list.count; i++) {
        if (i)
            *end++ = separator;
        end = stpcpy(end, list.items[i]);
    }
    return text;
}

TextList options_split(Parser *parser, const char *text, char separator) {
    TextList parts = {0};
    for (const char *end;; text = end + 1) {
        end = strchrnul(text, separator);
        OPTIONS_APPEND(parser, parts.items, parts.count, options_copy(parser, text, end - text));
        if (!*end)
            return parts;
    }
}

bool options_next_word(Word *word) {
    word->start += word->length;
    word->start += strspn(word->start, " ");
    word->length = strcspn(word->start, " ");
    return word->length > 0;
}

bool options_has_word(const char *words, const char *text) {
    FOR_EACH_WORD (word, words)
        if (strncmp(word.start, text, word.length) == 0 && text[word.length] == '\0')
            return true;
    return false;
}

enum { LONGEST_NAME = 80 };

// Levenshtein's, with no regard to case.
static size_t edit_distance(const char *text, Word word) {
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= word.length; j++)
        row[j] = j;
    for (; *text; text++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= word.length; j++) {
            size_t replaced = diagonal + (tolower((uint8_t)*text) != tolower((uint8_t)word.start[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[word.length];
}

void options_consider(Suggestion *suggestion, const char *words) {
    size_t length = strlen(suggestion->misspelt);
    FOR_EACH_WORD (word, words) {
        if (length > LONGEST_NAME || word.length > LONGEST_NAME)
            continue;
        size_t distance = edit_distance(suggestion->misspelt, word);
        if (distance <= MAX(length, word.length) / 3 &&
            (!suggestion->nearest.length || distance < suggestion->distance)) {
            suggestion->nearest = word;
            suggestion->distance = distance;
        }
    }
}
