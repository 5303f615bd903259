# The linters. clang-tidy looks again only at files whose objects were rebuilt.

SHELL_SCRIPTS = .ci/run $(wildcard scripts/* tests/cli/*.sh tests/bench/linux-init) \
                $(wildcard tests/bench/study tests/bench/startup/after-firmware tests/bench/*-java tests/bench/*/*-java) \
                packaging/write-manual packaging/completion.bash packaging/debian/build
TIDY_SOURCES := $(filter %.c,$(KERNEL_SOURCES) $(LOADER_SOURCES) $(JVM_SOURCES) $(LAUNCHER_SOURCES) \
                             $(UNIT_SOURCES) $(call sources,drivers tests/cli))

.PHONY: lint-format lint-shell lint-layers lint-java lint-tidy

lint-format:
	$(Q)clang-format --dry-run --Werror $(C_FILES)
lint-shell:
	$(Q)shellcheck --external-sources $(SHELL_SCRIPTS)
lint-layers:
	$(Q)scripts/check-layers
lint-java: $(RUNNER) build/tests/cli/compiled
	$(Q)$(RUN_JAVA) CompileAll tests/java tests/applications tests/soak tests/bench examples
lint-tidy: $(TIDY_SOURCES:%=build/tidy/%.checked)

# gcc's own headers, such as stdatomic.h, are not for clang.
tidy_flags = $(filter-out -nostdinc -Werror -mstringop-strategy=%,$(subst -isystem $(COMPILER_INCLUDE),-nostdlibinc,$(1)))
build/tidy/%.checked: build/objects/$$(call variant_of,$$*)/%.o .clang-tidy
	$(call step,TIDY)
	$(Q)clang-tidy --quiet $* -- $(call tidy_flags,$($(call variant_of,$*)_FLAGS)) -fno-caret-diagnostics
	$(Q)touch $@
