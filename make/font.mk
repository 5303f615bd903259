# The console's font: three sizes of Terminus, as initializers for drivers/screen/font.c.
# Each glyph is its code point, and then 16 bits for each of its rows, with the leftmost pixel on top.

FONT_FOLDER ?= /usr/share/fonts/X11/misc
FONT_TABLES := $(patsubst %,build/fonts/%.inc,u16b u24b u32b)

build/fonts/%.inc: $(FONT_FOLDER)/ter-%_unicode.pcf.gz make/font.mk
	$(call step,FONT)
	$(Q)pcf2bdf -o $(@:.inc=.bdf) $<
	$(Q)awk '$$1 == "ENCODING" { printf "%d,", $$2 } $$1 == "ENDCHAR" { in_rows = 0; print "" } \
	    in_rows { printf "0x%s,", substr($$1 "00", 1, 4) } $$1 == "BITMAP" { in_rows = 1 }' $(@:.inc=.bdf) >$@

$(foreach variant,sanitized booted,$(call objects,$(variant),drivers/screen/font.c)): $(FONT_TABLES)
