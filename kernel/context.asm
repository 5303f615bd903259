; See context.h.
default rel
%include "kernel/registers.inc"
extern context_components, context_vector_size, core_run_diversion
global context_switch:function hidden, context_diverted:function hidden

RED_ZONE_SIZE equ 128
XSAVE_HEADER equ 512

section .text

context_switch:
    push_all CALLEE_SAVED
    push rax
    stmxcsr [rsp]
    fnstcw [rsp + 4]
    mov [rdi], rsp
    mov rsp, rsi
    ldmxcsr [rsp]
    fldcw [rsp + 4]
    pop rax
    pop_all CALLEE_SAVED
    ret

; The frame looks like that of a call from the interrupted instruction, so backtraces pass through it.
; fninit empties the x87 stack, as any function that is called may expect.
context_diverted:
    lea rsp, [rsp - RED_ZONE_SIZE - 8] ; the 8 are for the return address; lea leaves the flags alone
    push rbp
    mov rbp, rsp
    pushfq
    push_all CALLER_SAVED, rbx
    cld
    mov rbx, rsp
    sub rsp, [context_vector_size]
    and rsp, -64
    lea rdi, [rbp + 8]
    xor edx, edx
    mov eax, [context_components]
    test eax, eax
    jz .without_xsave

  %assign offset 0
  %rep 8
    mov [rsp + XSAVE_HEADER + offset], rdx ; xrstor faults unless the header's unused part is zero
    %assign offset offset + 8
  %endrep
    xsave64 [rsp]
    fninit
    call core_run_diversion
    xor edx, edx
    mov eax, [context_components]
    xrstor64 [rsp]
    jmp .resume

.without_xsave:
    fxsave64 [rsp]
    fninit
    call core_run_diversion
    fxrstor64 [rsp]

.resume:
    mov rsp, rbx
    pop_all CALLER_SAVED, rbx
    popfq
    pop rbp
    ret RED_ZONE_SIZE

section .note.GNU-stack noalloc noexec nowrite progbits
