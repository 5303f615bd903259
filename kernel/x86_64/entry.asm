; The ways into the kernel: from the loader, and from an interrupt or exception.
default rel
%include "kernel/registers.inc"
extern start_first_cpu, vectors_dispatch
global entry_first_cpu:function, entry_stubs:function, entry_interrupt:function, entry_load_segments:function
global msr_try_read:function, msr_try_read_instruction, msr_try_read_failure

section .bss align=16
    resb 32 * 1024
first_stack_top:

section .text

; The firmware's stack is in memory that the kernel is about to reclaim. rdi is the Handover.
entry_first_cpu:
    lea rsp, [first_stack_top]
    xor ebp, ebp
    call start_first_cpu

; Loads the code selector in rdi. In 64-bit mode, data needs no segment.
entry_load_segments:
    xor eax, eax
    mov ds, eax
    mov es, eax
    mov ss, eax
    pop rax
    push rdi
    push rax
    retfq

msr_try_read:
    mov ecx, edi
msr_try_read_instruction:
    rdmsr
    mov [rsi], eax
    mov [rsi + 4], edx
    mov eax, 1
    ret
msr_try_read_failure:
    xor eax, eax
    ret

; One stub of 16 bytes for each vector. It pushes an error code if the processor has not.
VECTORS_WITH_ERROR_CODE equ 1 << 8 | 11111b << 10 | 1 << 17 | 1 << 21 | 1 << 29 | 1 << 30
align 16
entry_stubs:
%assign vector 0
%rep 256
  %if vector >= 32 || !(VECTORS_WITH_ERROR_CODE >> (vector % 32) & 1)
    push 0
  %endif
    push vector
    jmp entry_interrupt
    align 16
  %assign vector vector + 1
%endrep

; Completes an InterruptFrame. Handlers are C, compiled for SSE2, which leaves the upper halves of the wider
; vector registers alone.
entry_interrupt:
    push rbp
    mov rbp, rsp
    push_all CALLER_SAVED
    sub rsp, 16 * 16 + 8
%assign i 0
%rep 16
    movaps [rsp + 16 * i], xmm%[i]
  %assign i i + 1
%endrep
    cld
    mov rdi, rbp
    call vectors_dispatch
%assign i 0
%rep 16
    movaps xmm%[i], [rsp + 16 * i]
  %assign i i + 1
%endrep
    add rsp, 16 * 16 + 8
    pop_all CALLER_SAVED
    pop rbp
    add rsp, 16
    iretq

section .note.GNU-stack noalloc noexec nowrite progbits
