# What is compiled, and how it is linked.

sources = $(sort $(shell find $(1) -name '*.c' -o -name '*.asm' 2>/dev/null))
objects = $(patsubst %,build/objects/$(1)/%.o,$(2))
step = @mkdir -p $(@D) && printf '  %-8s %s\n' $(1) $@
# `make V=1` shows the commands.
Q = $(if $(V),,@)

KERNEL_SOURCES := $(call sources,kernel)
HOSTED_SOURCES := $(filter-out kernel/x86_64/%,$(KERNEL_SOURCES))
# ASan brings its own malloc.
SANITIZED_SOURCES := $(filter-out kernel/malloc.c,$(HOSTED_SOURCES))
DRIVER_SOURCES := $(call sources,drivers)
BOOTED_SOURCES := $(filter-out kernel/hosted/%,$(KERNEL_SOURCES)) $(DRIVER_SOURCES)
LOADER_SOURCES := $(call sources,boot)
JVM_SOURCES := $(call sources,jvm)
LAUNCHER_SOURCES := $(call sources,tools)
UNIT_SOURCES := $(call sources,tests/unit)
C_FILES := $(sort $(shell find boot kernel drivers jvm tools tests -name '*.[ch]' 2>/dev/null))

define compile_rules
build/objects/$(1)/%.c.o: %.c make/flags.mk
	$$(call step,CC)
	$$(Q)$$(CC) $$($(1)_FLAGS) $$(EXTRA_FLAGS) -MMD -MP -c $$< -o $$@
build/objects/$(1)/%.asm.o: %.asm make/flags.mk
	$$(call step,NASM)
	$$(Q)nasm $$(NASM_FLAGS) -MD $$(@:.o=.d) -MP $$< -o $$@
# From an archive, a test or the launcher takes only the parts of the JVM or the drivers that it uses.
build/objects/$(1)/jvm.a: $$(call objects,$(1),$$(JVM_SOURCES))
	$$(call step,AR)
	$$(Q)rm -f $$@ && ar rcsT $$@ $$^
build/objects/$(1)/drivers.a: $$(call objects,$(1),$$(DRIVER_SOURCES))
	$$(call step,AR)
	$$(Q)rm -f $$@ && ar rcsT $$@ $$^
endef
$(foreach variant,hosted sanitized booted loader,$(eval $(call compile_rules,$(variant))))
-include $(shell find build/objects -name '*.d' 2>/dev/null)

variant_of = $(if $(filter boot/%,$(1)),loader,$(if $(filter $(BOOTED_ONLY),$(1)),booted,hosted))
BOOTED_ONLY = kernel/x86_64/% drivers/% tests/unit/booted/% tests/cli/%
compile_command = {"directory": "$(CURDIR)", "file": "$(1)", "command": "gcc $($(call variant_of,$(1))_FLAGS) -c $(1)"},

# Linux programs

define link_hosted
	$(call step,LINK)
	$(Q)$(CC) -pie -pthread -Wl,-z,noexecstack $(1) $^ $(2) -lz -lm -o $@
endef

build/ibrik-hosted: $(call objects,hosted,$(HOSTED_SOURCES) $(JVM_SOURCES))
	$(call link_hosted)
build/ibrik-sanitized: $(call objects,sanitized,$(SANITIZED_SOURCES) $(JVM_SOURCES))
	$(call link_hosted,$(SANITIZERS))
build/ibrik: $(call objects,hosted,$(LAUNCHER_SOURCES) $(filter jvm/options/%,$(JVM_SOURCES)) \
                                     drivers/fat/format.c drivers/fat/name.c kernel/utf8.c)
	$(call link_hosted,,-ljansson)
build/objects/hosted/tools/report/page_files.asm.o: tools/report/page.html tools/report/page.js

# The licences of what is linked into the kernel, which go with every copy of it.
NOTICES ?= $(wildcard LICENSE $(patsubst %,/usr/share/doc/%/copyright,musl-dev zlib1g-dev gnu-efi xfonts-terminus))
build/ibrik-notices.txt: $(NOTICES)
	$(call step,NOTICES)
	$(Q)tail --verbose --lines +1 $^ </dev/null >$@

# The kernel, and the UEFI application that carries it

define link_booted
	$(call step,LINK)
	$(Q)ld -static -pie --no-dynamic-linker -z text -z noexecstack -z max-page-size=4096 -T linker.ld \
	    $(filter-out linker.ld,$^) $(ZLIB_LIBRARY) $(MUSL_LIBRARY) $(shell $(CC) -print-libgcc-file-name) -o $@
	$(Q)objdump -d --no-show-raw-insn $@ | awk '/>:$$/ { function_name = $$2 } \
	    $$2 == "syscall" { print "$@: system call in " function_name; found = 1 } END { exit found }'
endef

build/ibrik.elf: $(call objects,booted,$(BOOTED_SOURCES) $(JVM_SOURCES)) linker.ld
	$(link_booted)
build/tests/%_kernel.elf: $(call objects,booted,$(BOOTED_SOURCES)) build/objects/booted/tests/cli/%_kernel.c.o linker.ld
	$(link_booted)

# The loader finds the kernel's ELF file, symbols included, between kernel_file_start and kernel_file_end.
binary_symbol = _binary_$(subst -,_,$(subst .,_,$(subst /,_,$(1))))
build/%.embedded.o: build/%.elf
	$(Q)objcopy --strip-debug $< $<.stripped
	$(Q)objcopy -I binary -O elf64-x86-64 --set-section-alignment .data=4096 \
	    --redefine-sym $(call binary_symbol,$<.stripped)_start=kernel_file_start \
	    --redefine-sym $(call binary_symbol,$<.stripped)_end=kernel_file_end $<.stripped $@

build/%.efi: build/%.embedded.o $(call objects,loader,$(LOADER_SOURCES))
	$(call step,EFI)
	$(Q)ld -shared -Bsymbolic -nostdlib --no-undefined -z nocombreloc -z noexecstack \
	    -T $(EFI_LIBRARIES)/elf_x86_64_efi.lds $(EFI_LIBRARIES)/crt0-efi-x86_64.o $^ \
	    -L$(EFI_LIBRARIES) -lefi -lgnuefi -o $(@:.efi=.so)
	$(Q)objcopy -j .text -j .sdata -j .data -j .rodata -j .dynamic -j .dynsym -j '.rel*' \
	    --target efi-app-x86_64 $(@:.efi=.so) $@

# Unit tests: build/unit/NAME-sanitized and build/unit/NAME.efi, for NAME_test.c or for `all`

UNIT_TESTS := $(filter %_test.c,$(UNIT_SOURCES))
UNIT_SUPPORT := $(filter-out %_test.c,$(UNIT_SOURCES))
unit_sources = $(UNIT_SUPPORT) $(if $(filter all,$(1)),$(UNIT_TESTS),$(filter %/$(1)_test.c,$(UNIT_TESTS)))
hosted_unit_sources = $(SANITIZED_SOURCES) kernel/x86_64/performance_monitor.c \
                      $(filter-out tests/unit/booted/%,$(call unit_sources,$(1)))
booted_unit_sources = $(BOOTED_SOURCES) $(filter-out tests/unit/hosted/%,$(call unit_sources,$(1)))

.SECONDEXPANSION:
build/unit/%-sanitized: $$(call objects,sanitized,$$(call hosted_unit_sources,$$*)) \
                        build/objects/sanitized/jvm.a build/objects/sanitized/drivers.a
	$(call link_hosted,$(SANITIZERS),$(if $(filter all assembler,$*),-lZydis))
build/unit/%.elf: $$(call objects,booted,$$(call booted_unit_sources,$$*)) build/objects/booted/jvm.a linker.ld
	$(link_booted)

# The test and benchmark runners, which run on HotSpot, and the programs of the command-line tests

RUNNER = build/tests/runner/compiled
RUN_JAVA = $(JDK)/bin/java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp $(dir $(RUNNER))

build/tests/%/compiled: $$(wildcard tests/$$*/*.java)
	$(call step,JAVAC)
	$(Q)$(JDK)/bin/javac -encoding UTF-8 -Xlint:all -Werror -XDignore.symbol.file -d $(@D) $^ && touch $@

build/linux/initrd: scripts/build-linux-guest tests/bench/linux-init
	$(call step,LINUX)
	$(Q)$< $(@D)

build/examples/%.class: examples/%.java
	$(call step,JAVAC)
	$(Q)$(JDK)/bin/javac -encoding UTF-8 -d $(@D) $<
