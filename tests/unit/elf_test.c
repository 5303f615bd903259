#include "kernel/elf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/elf_image.h"
#include "kernel/files/file.h"
#include "kernel/libc/libc.h"
#include "tests/unit/test.h"

static const char *jdk_library(const char *name) {
    static char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/lib/lib%s.so", test_launch->java_home, name);
    return path;
}

static void *provide_nothing(UNUSED const char *symbol) {
    return NULL;
}

TEST(a_library_brings_those_that_it_needs) {
    char error[256] = "";
    elf_provide("libjvm.so", provide_nothing);
    ElfLibrary *library = elf_open(jdk_library("nio"), error, sizeof error);
    CHECK_STRING(error, "");
    REQUIRE(library != NULL);
    CHECK(elf_open(jdk_library("nio"), error, sizeof error) == library);
    CHECK(elf_symbol(library, "NET_Bind") != NULL);
    CHECK(elf_symbol(library, "strlen") == libc_symbol("strlen"));
    CHECK(elf_symbol(library, "absent") == NULL);

    int (*canonicalize)(const char *, char *, int) = elf_symbol(library, "JDK_Canonicalize");
    char path[PATH_SIZE];
    CHECK_EQUAL(canonicalize("/dev/../dev/./null", path, sizeof path), 0);
    CHECK_STRING(path, "/dev/null");

    elf_close(library);
    CHECK(elf_image_at(canonicalize) != NULL);
    elf_close(library);
    CHECK(elf_image_at(canonicalize) == NULL);
}

TEST(a_file_that_is_no_library_is_refused_with_the_reason) {
    char error[256];
    CHECK(elf_open("/dev/null", error, sizeof error) == NULL);
    CHECK_STRING(error, "/dev/null: file too short");
    CHECK(elf_open("libabsent.so", error, sizeof error) == NULL);
    CHECK_STRING(error, "libabsent.so: cannot open shared object file: No such file or directory");
}

static bool resolve_in_libc(UNUSED void *argument, const char *name, ElfDefinition *definition) {
    *definition = (ElfDefinition){NULL, (uintptr_t)libc_symbol(name)};
    return definition->value != 0;
}

// Everything but running the library's code. True if it was accepted.
static bool try_image(const char *file, size_t size) {
    ElfImage image = {.name = "mutant"};
    ElfDefinition definition;
    const char *failure = elf_image_load(&image, file, size);
    if (failure == NULL)
        failure = elf_image_relocate(&image, resolve_in_libc, NULL);
    if (failure == NULL)
        elf_image_find(&image, "Java_java_util_prefs_FileSystemPreferences_chmod", &definition);
    elf_image_destroy(&image);
    return failure == NULL;
}

// The headers, symbols and relocations are at the start of a library, and the dynamic section is further on.
static size_t choose_offset(const char *file, unsigned *seed) {
    const Elf64_Phdr *segment = (const Elf64_Phdr *)(file + ((const Elf64_Ehdr *)file)->e_phoff);
    if (rand_r(seed) % 3 == 0)
        while (segment->p_type != PT_DYNAMIC)
            segment++;
    return segment->p_offset + (rand_r(seed) % segment->p_filesz);
}

TEST(damaged_libraries_are_refused_or_harmless) {
    enum { ROUNDS = 400 };
    char *original;
    size_t size;
    REQUIRE(file_read_whole(jdk_library("prefs"), &original, &size) == STATUS_OK);
    CHECK(try_image(original, size));
    unsigned seed = 1;
    unsigned accepted = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        size_t mutant_size = round % 10 == 0 ? 1 + (rand_r(&seed) % size) : size;
        char *mutant = memcpy(malloc(mutant_size), original, mutant_size);
        for (unsigned i = 0; i <= round % 8; i++)
            mutant[choose_offset(original, &seed) % mutant_size] = (char)rand_r(&seed);
        accepted += try_image(mutant, mutant_size);
        free(mutant);
    }
    CHECK(accepted > 0 && accepted < ROUNDS);
    free(original);
}
