# How each variant is compiled. Every object depends on this file.
#
#   hosted     a Linux program, against glibc
#   sanitized  the same under ASan and UBSan
#   booted     the kernel proper, against musl's headers
#   loader     the UEFI loader, against GNU-EFI

CC = gcc
# On Debian and Ubuntu this is where scripts/set-up puts it, which may be after make has started.
JDK ?= $(if $(wildcard /etc/debian_version),/usr/lib/jvm/java-17-openjdk-amd64,$(JAVA_HOME))
MUSL_INCLUDE ?= /usr/include/x86_64-linux-musl
MUSL_LIBRARY ?= /usr/lib/x86_64-linux-musl/libc.a
ZLIB_LIBRARY ?= /usr/lib/x86_64-linux-gnu/libz.a
EFI_INCLUDE ?= /usr/include/efi
EFI_LIBRARIES ?= /usr/lib

# The code is kept free of warnings with gcc 12. What another version adds should not stop a user's build.
WARNINGS := -Wall -Wextra $(if $(filter 12,$(shell $(CC) -dumpversion 2>/dev/null)),-Werror)
# Java's integers wrap, and its floating point may not fuse operations.
SEMANTICS = -fno-strict-aliasing -fwrapv -ffp-contract=off -fno-math-errno
# Backtraces follow frame pointers.
COMMON_FLAGS = -std=gnu11 -D_GNU_SOURCE -I. -isystem $(JDK)/include -isystem $(JDK)/include/linux \
               $(WARNINGS) $(SEMANTICS) -g -march=x86-64 -fvisibility=hidden -fno-omit-frame-pointer \
               -fno-stack-protector -fcf-protection=none -U_FORTIFY_SOURCE
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all

hosted_FLAGS = $(COMMON_FLAGS) -O2 -fPIE
sanitized_FLAGS = $(COMMON_FLAGS) -O1 -fPIE $(SANITIZERS)
# /usr/include comes last, and only for zlib.h; GNU-EFI is for testing the loader.
# String instructions are very slow under emulation.
booted_FLAGS = $(COMMON_FLAGS) -O2 -fPIE -fno-asynchronous-unwind-tables -nostdinc -isystem $(MUSL_INCLUDE) \
               -isystem $(COMPILER_INCLUDE) -idirafter /usr/include $(EFI_FLAGS) -mstringop-strategy=libcall
loader_FLAGS = $(COMMON_FLAGS) -O2 -fpic -ffreestanding -fshort-wchar -mno-red-zone \
               -fno-asynchronous-unwind-tables $(EFI_FLAGS)
EFI_FLAGS = -DGNU_EFI_USE_MS_ABI -idirafter $(EFI_INCLUDE) -idirafter $(EFI_INCLUDE)/x86_64
COMPILER_INCLUDE := $(shell $(CC) -print-file-name=include 2>/dev/null)

NASM_FLAGS = -f elf64 -g -F dwarf -Werror -I.

# Flags for some sources only, given after the variant's: $(call flags_for,PATH-PREFIX,FLAGS).
flags_for = $(foreach variant,hosted sanitized booted,$(eval build/objects/$(variant)/$(1)%.o: EXTRA_FLAGS += $(2)))

# Each handler ends in a call to the next, which must compile to a jump.
$(call flags_for,jvm/interpreter/handlers,-O2 -fomit-frame-pointer -fno-sanitize=all)
# Otherwise gcc turns the loops of memset and memmove into calls of memset and memmove.
$(call flags_for,kernel/x86_64/bytes,-fno-builtin -fno-tree-loop-distribute-patterns)
