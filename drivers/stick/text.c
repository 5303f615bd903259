#include "drivers/stick/text.h"

#include <stdlib.h>
#include <string.h>

#include "drivers/utf16.h"

enum { BYTE_ORDER_MARK = 0xFEFF, LONGEST_PER_BYTE = 3 };

static char *append(char *end, uint32_t code) {
    return code == BYTE_ORDER_MARK ? end : end + utf8_encode(code, end);
}

static uint32_t unit_at(const uint8_t *bytes, bool is_big_endian) {
    return bytes[!is_big_endian] << 8 | bytes[is_big_endian];
}

static char *from_utf16(char *end, const uint8_t *bytes, size_t size, bool is_big_endian) {
    for (size_t i = 0; i + 2 <= size;) {
        uint32_t code, next = i + 4 <= size ? unit_at(bytes + i + 2, is_big_endian) : 0;
        i += 2 * utf16_decode(unit_at(bytes + i, is_big_endian), next, &code);
        end = append(end, code);
    }
    return end;
}

// It is Latin-1, but for these.
static char *from_windows_1252(char *end, const uint8_t *bytes, size_t size) {
    static const uint16_t from_0x80[] = u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
    _Static_assert(COUNT_OF(from_0x80) == 0x20 + 1, "one for each code, and a null");
    for (size_t i = 0; i < size; i++)
        end = append(end, bytes[i] >= 0x80 && bytes[i] < 0xA0 ? from_0x80[bytes[i] - 0x80] : bytes[i]);
    return end;
}

static bool is_utf8(const uint8_t *bytes, size_t size) {
    Utf8Decoder decoder = {0};
    uint32_t characters[2];
    for (size_t i = 0; i < size; i++)
        if (utf8_decode(&decoder, bytes[i], characters) && characters[0] == REPLACEMENT_CHARACTER &&
            (i < 2 || memcmp(bytes + i - 2, "\uFFFD", 3) != 0))
            return false;
    return decoder.missing == 0;
}

// Without a mark, UTF-16 shows by the zero half of its first character, which in these files is ASCII.
static char *convert(char *end, const uint8_t *bytes, size_t size) {
    static const char utf8_mark[] = "\xEF\xBB\xBF";
    for (int is_big_endian = 0; size >= 2 && is_big_endian <= 1; is_big_endian++) {
        uint32_t first = unit_at(bytes, is_big_endian);
        if (first == BYTE_ORDER_MARK || (first > 0 && first < 0x80))
            return from_utf16(end, bytes, size, is_big_endian);
    }
    for (; size >= strlen(utf8_mark) && memcmp(bytes, utf8_mark, strlen(utf8_mark)) == 0;
         size -= strlen(utf8_mark))
        bytes += strlen(utf8_mark);
    return is_utf8(bytes, size) ? mempcpy(end, bytes, size) : from_windows_1252(end, bytes, size);
}

char *text_decode(const void *file, size_t *size) {
    char *text = malloc(LONGEST_PER_BYTE * *size + UTF8_LONGEST);
    if (text) {
        *size = convert(text, file, *size) - text;
        text[*size] = '\0';
    }
    return text;
}

char *text_trim(char *text) {
    text += strspn(text, " \t");
    for (char *end = text + strlen(text); end > text && (end[-1] == ' ' || end[-1] == '\t');)
        *--end = '\0';
    return text;
}

char *text_next_line(char **rest) {
    char *line = *rest, *end = line + strcspn(line, "\r\n");
    if (!*line)
        return NULL;
    *rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    return text_trim(line);
}
