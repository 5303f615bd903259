// Where one argument stands for many: @argument files, environment variables and class path wildcards.
#include "jvm/options/parser.h"

#include <stdlib.h>
#include <string.h>

static const char white_space[] = " \t\n\r\f", line_ends[] = "\n\r", byte_order_mark[] = "\xef\xbb\xbf";

static bool is_one_of(char character, const char *set) {
    return character && strchr(set, character);
}

static bool is_quote(char character) {
    return character == '"' || character == '\'';
}

// `cursor` is just past a backslash. One at the end of a line joins the next line, less its indentation.
static const char *read_escape(const char *cursor, char **end) {
    static const char letters[] = "nrtf", meanings[] = "\n\r\t\f";
    if (!*cursor || is_one_of(*cursor, line_ends))
        return cursor + strspn(cursor, white_space);
    *(*end)++ = (char)(is_one_of(*cursor, letters) ? meanings[strchr(letters, *cursor) - letters] : *cursor);
    return cursor + 1;
}

// The end of the line closes a quotation.
static const char *read_quotation(const char *cursor, char **end) {
    char quote = *cursor++;
    while (*cursor && *cursor != quote && !is_one_of(*cursor, line_ends)) {
        if (*cursor == '\\')
            cursor = read_escape(cursor + 1, end);
        else
            *(*end)++ = *cursor++;
    }
    return cursor + (*cursor == quote);
}

static unsigned count_line_ends(const char *start, const char *end) {
    unsigned count = 0;
    for (; start < end; start++)
        count += *start == '\n' || (*start == '\r' && start[1] != '\n');
    return count;
}

static ArgumentFile split_argument_file(Parser *parser, const char *path, const char *cursor) {
    ArgumentFile file = {0};
    char *word = options_allocate(parser, strlen(cursor) + 1);
    unsigned line = 1;
    for (const char *counted = cursor; *(cursor += strspn(cursor, white_space));) {
        line += count_line_ends(counted, cursor);
        counted = cursor;
        char *end = word;
        while (*cursor && *cursor != '#' && !is_one_of(*cursor, white_space)) {
            if (is_quote(*cursor))
                cursor = read_quotation(cursor, &end);
            else
                *end++ = *cursor++;
        }
        *end = '\0';
        if (*cursor == '#') { // as for `java`, a comment takes with it any word that it touches
            cursor += strcspn(cursor, line_ends);
        } else {
            options_add(parser, &file.words, word);
            options_add(parser, &file.places, options_format(parser, "%s, line %u: ", path, line));
        }
    }
    return file;
}

ArgumentFile options_read_argument_file(Parser *parser, const char *path) {
    char *contents;
    size_t size;
    Status status = parser->host->read_file(path, &contents, &size);
    if (status != STATUS_OK)
        options_fail(parser, "Error: could not open `%s': %s", path, strerror(status));
    char *text = options_copy(parser, contents, size);
    free(contents);
    if (strlen(text) != size)
        options_fail(parser,
                     "Error: the argument file `%s' holds a NUL byte in line %u; save it as UTF-8 text", path,
                     1 + count_line_ends(text, text + strlen(text)));
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    return split_argument_file(parser, path, text);
}

TextList options_split_variable(Parser *parser, const char *name, const char *value) {
    TextList words = {0};
    char *word = options_allocate(parser, strlen(value) + 1);
    while (*(value += strspn(value, white_space))) {
        char *end = word, quote = 0;
        for (; *value && (quote || !is_one_of(*value, white_space)); value++) {
            if (quote ? *value == quote : is_quote(*value))
                quote ^= *value;
            else
                *end++ = *value;
        }
        if (quote)
            options_fail(parser, "Error: Unmatched quote in environment variable %s", name);
        *end = '\0';
        options_add(parser, &words, word);
    }
    return words;
}

typedef struct {
    Parser *parser;
    TextList *entries;
    const char *directory; // empty, or with a final slash
} Wildcard;

static Status add_if_jar(void *argument, const char *name, UNUSED unsigned type) {
    const Wildcard *wildcard = argument;
    const char *extension = strrchr(name, '.');
    if (extension && options_has_word(".jar .JAR", extension) && !strchr(name, ':'))
        options_add(wildcard->parser, wildcard->entries,
                    options_format(wildcard->parser, "%s%s", wildcard->directory, name));
    return STATUS_OK;
}

static void add_jars(Parser *parser, TextList *entries, const char *entry) {
    const char *slash = strrchr(entry, '/'), *name = slash ? slash + 1 : entry;
    if (!parser->host->list_directory || strcmp(name, "*") != 0)
        return;
    Wildcard wildcard = {parser, entries, options_copy(parser, entry, name - entry)};
    parser->host->list_directory(slash ? wildcard.directory : ".", add_if_jar, &wildcard);
}

// A wildcard that matches nothing stays, and so names a missing file, which a class path may.
char *options_expand_wildcards(Parser *parser, const char *class_path) {
    TextList given = options_split(parser, class_path, ':'), entries = {0};
    for (size_t i = 0; i < given.count; i++) {
        size_t count = entries.count;
        add_jars(parser, &entries, given.items[i]);
        if (entries.count == count)
            options_add(parser, &entries, given.items[i]);
    }
    return options_join(parser, entries, ':');
}
