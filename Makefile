# `make help` lists the targets. Sources are found by folder, so a new file needs no edit here.

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:
.DEFAULT_GOAL := all
JOBS ?= $(shell nproc)

include make/flags.mk
include make/build.mk
include make/font.mk
include make/install.mk
include make/lint.mk

.PHONY: all hosted sanitized kernel launcher objects run install uninstall deb study test test-all soak boots unit bench lint format clean help

all: hosted kernel launcher ## build the kernel, its hosted port and the command build/ibrik
hosted: build/ibrik-hosted ## build the kernel and JVM as a Linux program
sanitized: build/ibrik-sanitized ## the same under ASan and UBSan
kernel: build/ibrik.efi ## build the UEFI application
launcher: build/ibrik build/ibrik-notices.txt ## build only the command
objects: $(call objects,hosted,$(HOSTED_SOURCES) $(JVM_SOURCES)) \
         $(call objects,booted,$(BOOTED_SOURCES) $(JVM_SOURCES)) ## compile without linking

# Packages are installed before a second make starts, which then finds the compilers.
run: ## install what is missing, build, and boot an example
	@scripts/set-up
	@$(MAKE) -j$(JOBS) --silent all build/examples/Cores.class
	JAVA_HOME=$(JDK) build/ibrik run --cpus 4 -Xmx64m -Xlog:gc -cp build/examples Cores

install: ## build, and install under PREFIX, which is /usr/local; DESTDIR goes before it
	@scripts/set-up
	@$(MAKE) -j$(JOBS) --silent copy-files

uninstall: ## remove that again
	$(Q)cd "$$DESTINATION" && rm -rf bin/ibrik lib/ibrik share/doc/ibrik share/man/man1/ibrik.1 \
	    share/bash-completion/completions/ibrik

deb: ## make the Debian package build/ibrik_VERSION_amd64.deb
	@scripts/set-up package
	@rm -rf build/debian
	@$(MAKE) -j$(JOBS) --silent copy-files DESTDIR=build/debian/ibrik PREFIX=/usr
	@packaging/debian/build build

test: ## install what is missing, and test; ONLY=NAME picks tests, ON=hosted or booted2 picks machines
	@scripts/set-up test
	@$(MAKE) --silent $(RUNNER)
	@$(RUN_JAVA) TestRunner

test-all: ## the same with the slow tests, and every Java test under every collector
	@scripts/set-up applications study
	@$(MAKE) test THOROUGH=yes

soak: ## run mixed applications in one boot for MINUTES=60, and fail on a hang, crash, wrong result or leak
	@scripts/set-up applications
	@$(MAKE) --silent $(RUNNER)
	@PATIENCE=$(or $(PATIENCE),600) $(RUN_JAVA) SoakRunner

boots: ## boot COUNT=200 times in a row, with various cores and collectors
	@scripts/set-up
	@$(MAKE) --silent $(RUNNER)
	@$(RUN_JAVA) BootRunner

bench: ## compare with HotSpot; SUITES=NAME and ONLY=PROGRAM pick
	@scripts/set-up bench applications
	@$(MAKE) --silent $(RUNNER)
	@PATIENCE=$(or $(PATIENCE),1800) $(RUN_JAVA) BenchmarkRunner

study: ## run the study of docs/measuring.md, print its table and draw its picture again
	@scripts/set-up bench study
	@$(MAKE) -j$(JOBS) --silent all build/linux/initrd build/examples/Study.class
	@JAVA_HOME=$(JDK) tests/bench/study

lint: lint-format lint-shell lint-layers lint-java lint-tidy ## run the linters and check the layering

unit: build/unit/$(or $(FILE),all)-sanitized ## run unit tests hosted; FILE=lock picks tests/unit/lock_test.c
	$< --cpus 2 --memory 536870912 --java-home $(JDK) -- $(ONLY)

format: ## format the C sources
	clang-format -i $(C_FILES)

compile_commands.json: $(C_FILES) make/flags.mk ## write the compilation database for editors and clang-tidy
	$(file >$@,[)
	$(foreach source,$(filter %.c,$(C_FILES)),$(file >>$@,$(call compile_command,$(source))))
	@sed -i '$$s/,$$/]/' $@

docs/options.md: build/ibrik ## write the reference of Java options from their tables
	$< --help=markdown >$@

clean: ## remove everything that was built
	rm -rf build compile_commands.json

help: ## list these targets
	@sed -e ':join' -e '/\\$$/{N;s/\\\n//;b join' -e '}' Makefile | \
	    awk -F ':.*## ' '/^[a-z_.\/-]+:.*## / { printf "  make %-22s %s\n", $$1, $$2 }'
