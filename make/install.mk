# Installing, and the Debian package. The command finds the kernel beside itself, so both go into lib/ibrik and
# bin has a link. Nothing records PREFIX, and the installed tree can be moved.

PREFIX ?= /usr/local
# Not every shell expands a tilde after an equals sign.
destination = $(DESTDIR)$(if $(filter ~ ~/%,$(firstword $(PREFIX))),$(HOME)$(PREFIX:~%=%),$(PREFIX))
INSTALLED_PROGRAMS = build/ibrik build/ibrik-hosted
INSTALLED_DATA = build/ibrik.efi build/ibrik.elf build/ibrik-notices.txt
INSTALLED = $(INSTALLED_PROGRAMS) $(INSTALLED_DATA) build/ibrik.1

.PHONY: copy-files
copy-files uninstall: export DESTINATION = $(destination)

copy-files: $(INSTALLED)
	@printf '  %-8s %s\n' INSTALL "$$DESTINATION"
	$(Q)install -D -t "$$DESTINATION/lib/ibrik" $(INSTALLED_PROGRAMS)
	$(Q)install -m 644 -t "$$DESTINATION/lib/ibrik" $(INSTALLED_DATA)
	$(Q)install -D -m 644 -t "$$DESTINATION/share/man/man1" build/ibrik.1
	$(Q)install -D -m 644 packaging/completion.bash "$$DESTINATION/share/bash-completion/completions/ibrik"
	$(Q)install -D -m 644 -t "$$DESTINATION/share/doc/ibrik" README.md CHANGELOG.md
	$(Q)install -D -m 644 -t "$$DESTINATION/share/doc/ibrik/docs" $(wildcard docs/*.*)
	$(Q)find examples -type f -exec sh -c 'install -D -m 644 "$$1" "$$DESTINATION/share/doc/ibrik/$$1"' - {} ';'
	$(Q)test -d "$$DESTINATION/bin" || install -d "$$DESTINATION/bin"
	$(Q)ln -sfn ../lib/ibrik/ibrik "$$DESTINATION/bin/ibrik"

build/ibrik.1: build/ibrik packaging/write-manual packaging/manual.awk
	$(call step,MANUAL)
	$(Q)packaging/write-manual $< >$@
