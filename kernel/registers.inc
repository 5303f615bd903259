; Saving registers, by the System V calling convention's two groups.

%macro push_all 1-*
  %rep %0
    push %1
    %rotate 1
  %endrep
%endmacro

%macro pop_all 1-* ; in reverse
  %rep %0
    %rotate -1
    pop %1
  %endrep
%endmacro

%define CALLEE_SAVED rbp, rbx, r12, r13, r14, r15
%define CALLER_SAVED rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
