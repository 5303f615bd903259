/* The kernel's image. Its code is position-independent, and it runs from whatever frames the firmware loaded
   it into: the loader maps them at this address, just above the direct map. Since that is also the address
   it is linked at, no relocation is left to apply, and a debugger needs no offset.

   Each segment is whole pages, so the loader can map the file in place. That also keeps written data off
   pages of code, where each store is very slow under emulation. */
ENTRY(entry_first_cpu)

PHDRS {
    text PT_LOAD FLAGS(5);
    constants PT_LOAD FLAGS(4);
    data PT_LOAD FLAGS(6);
}

SECTIONS {
    . = 0x7F8000000000;
    .text : { *(.text .text.*) *(.plt .plt.*) } :text

    . = ALIGN(4096);
    .rodata : { *(.rodata .rodata.*) } :constants
    .data.rel.ro : { *(.data.rel.ro .data.rel.ro.*) *(.got .got.plt) }
    unit_tests : { KEEP(*(unit_tests)) }
    .dynamic : { *(.dynamic) }
    .rela.dyn : { *(.rela.*) }

    . = ALIGN(4096);
    jvm_exports : { KEEP(*(jvm_exports)) } :data
    .data : { *(.data .data.*) . = ALIGN(4096); }
    .bss : { *(.bss .bss.*) *(COMMON) }

    /DISCARD/ : { *(.eh_frame .note.* .comment) }
}
