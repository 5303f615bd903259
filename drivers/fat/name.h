// Long names, which are UTF-16, and the short names that stand beside them.
#pragma once

#include "kernel/base.h"

enum { FAT_NAME_LIMIT = 255, FAT_NAME_TEXT_SIZE = 3 * FAT_NAME_LIMIT + 1, FAT_SHORT_NAME_SIZE = 11 };

typedef struct {
    unsigned length;
    uint16_t units[FAT_NAME_LIMIT];
} FatName;

// Fails for what FAT cannot hold: control characters, any of "*/:<>?\| , a space at either end, a final dot,
// bytes that are not UTF-8, and more than 255 units.
bool fat_name_from_text(const char *text, FatName *name);
void fat_name_to_text(const FatName *name, char text[FAT_NAME_TEXT_SIZE]);
// Gives a name that FAT can hold. Each byte that it cannot becomes %XX, and what is then too long is cut.
// So do characters above U+FFFF, which mtools cannot tell apart. From the second `attempt` on, "~2" and so on
// goes before the extension.
void fat_name_substitute(const char *text, unsigned attempt, char substitute[FAT_NAME_TEXT_SIZE]);

// These ignore case.
bool fat_name_equals(const FatName *first, const FatName *second);
uint32_t fat_name_hash(const FatName *name);

// With a `number` other than zero, the short name has a tail such as "~7".
void fat_name_shorten(const FatName *name, unsigned number, uint8_t short_name[FAT_SHORT_NAME_SIZE]);
void fat_name_from_short(const uint8_t short_name[FAT_SHORT_NAME_SIZE], FatName *name);
uint8_t fat_name_checksum(const uint8_t short_name[FAT_SHORT_NAME_SIZE]);
