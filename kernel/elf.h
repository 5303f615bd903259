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

// For the C library's dlopen and its kin.

// Directories, separated by colons, in which a library without a slash in its name is sought first.
void elf_set_search_path(const char *directories);
// Stands for everything that is provided, and for the libraries that elf_make_global has pinned.
ElfLibrary *elf_process(void);
void elf_make_global(ElfLibrary *library);
// The library that holds `address`, or NULL.
const struct ElfImage *elf_image_at(const void *address);
// Keeps that library loaded for ever, because something still to come will call it.
void elf_pin_at(const void *address);
