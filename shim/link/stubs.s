# The one member of a static archive: a stub for each function, which jumps into the shared library.
# The file `names` has a line `stub NAME` for each, and `path` says where the shared library is.

    .macro stub name
    .text
    .weak \name
    .hidden \name
    .type \name, @function
\name:
    jmp *.Lslot_\name(%rip)
    .data
.Lslot_\name:
    .quad 0
    .section .rodata
    .asciz "\name"
    .endm

    .data
    .balign 8
.Lslots:
    .section .rodata
.Lpath:
    .incbin "path"
    .byte 0
.Lmessage:
    .asciz "cargo-hipify: %s\nhelp: build the program again with `cargo hipify`\n"
.Lnames:
    .include "names"
    .section .rodata
    .byte 0

# Fills the slots. %rbx is the library, %r12 the next name and %r13 its slot.
    .text
.Lload:
    push %rbx
    push %r12
    push %r13
    lea .Lpath(%rip), %rdi
    mov $1, %esi                # RTLD_LAZY
    call dlopen@PLT
    mov %rax, %rbx
    lea .Lnames(%rip), %r12
    lea .Lslots(%rip), %r13
    test %rbx, %rbx
    jz .Lfail
.Lnext:
    mov %rbx, %rdi
    mov %r12, %rsi
    call dlsym@PLT
    mov %rax, (%r13)
    add $8, %r13
    mov %r12, %rdi
    call strlen@PLT
    lea 1(%r12, %rax), %r12
    cmpb $0, (%r12)
    jne .Lnext
    pop %r13
    pop %r12
    pop %rbx
    ret
.Lfail:
    call dlerror@PLT
    mov %rax, %rdx
    lea .Lmessage(%rip), %rsi
    mov $2, %edi
    xor %eax, %eax
    call dprintf@PLT
    mov $127, %edi              # As the loader exits when a library is missing.
    call _exit@PLT

# It runs before every constructor of the program's, since those register kernels.
    .section .init_array.00100, "aw"
    .balign 8
    .quad .Lload

    .section .note.GNU-stack, "", @progbits
