// Loads shared libraries and binds them to the kernel's C library layer. May block.
#pragma once

#include "kernel/base.h"

typedef struct ElfLibrary ElfLibrary;

// Makes `find` the source of the symbols of the library called `name`, which is then never read from a file.
void elf_provide(const char *name, void *(*find)(const char *symbol));
// Loads the libraries that it needs too. On failure returns NULL and says why in `error`.
ElfLibrary *elf_open(const char *path, char *error, size_t error_size);
void elf_close(ElfLibrary *library);
// NULL if neither the library nor one that it needs defines `name`.
void *elf_symbol(ElfLibrary *library, const char *name);
