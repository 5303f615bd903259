; Where a core starts. cpus.c copies this to a page below 1 MB and fills in the record at its head. The core
; goes from real mode straight to 64-bit mode (Intel SDM volume 3, section 10.8.5), on page tables that map
; this page at its own address.
global trampoline_start, trampoline_end

MSR_EFER equ 0xC0000080
EFER_LONG_MODE_AND_NO_EXECUTE equ 1 << 8 | 1 << 11
CR0_PROTECTION_AND_PAGING equ 1 << 0 | 1 << 31
%define OFFSET(label) (label - trampoline_start)

section .rodata align=8
bits 16
trampoline_start:
    jmp short real_mode

; The Trampoline of cpus.c. Its two addresses hold offsets until the page's own address is added.
segments_limit:    dw 15
segments_address:  dd OFFSET(segments)
long_mode_address: dd OFFSET(long_mode)
                   dd 8 ; the code selector
initial_cr3:       dd 0
initial_cr4:       dd 0
stack:             dq 0
function:          dq 0
argument:          dq 0

segments: dq 0, 0x00AF9B000000FFFF

real_mode:
    cli
    o32 lgdt [cs:OFFSET(segments_limit)]
    mov eax, [cs:OFFSET(initial_cr4)]
    mov cr4, eax
    mov eax, [cs:OFFSET(initial_cr3)]
    mov cr3, eax
    mov ecx, MSR_EFER
    rdmsr
    or eax, EFER_LONG_MODE_AND_NO_EXECUTE
    wrmsr
    mov eax, CR0_PROTECTION_AND_PAGING ; with the caches on
    mov cr0, eax
    jmp dword far [cs:OFFSET(long_mode_address)]

bits 64
long_mode:
    mov rsp, [rel stack]
    mov rdi, [rel argument]
    xor ebp, ebp
    call [rel function]
trampoline_end:

section .note.GNU-stack noalloc noexec nowrite progbits
