/* KEEPING_REGISTERS(name, callee) defines a function that calls a C function and keeps every
 * register, so that it can be called where the compiler expects no call. */
#ifndef RUNTIME_SAVED_REGISTERS_H
#define RUNTIME_SAVED_REGISTERS_H

#ifdef _WIN32
#define ASSEMBLY_FUNCTION(name, body)                                                              \
    __asm__(".text\n.balign 16\n.globl " name "\n.def " name "; .scl 2; .type 32; .endef\n" name   \
            ":\n" body)
#else
#define ASSEMBLY_FUNCTION(name, body)                                                              \
    __asm__(".text\n.balign 16\n.globl " name "\n.hidden " name "\n.type " name                    \
            ",%function\n" name ":\n" body ".size " name ",.-" name "\n")
#endif

#ifdef __aarch64__

#define FOR_GENERAL(code) ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,16,17,18\n" code "\n.endr\n"
#define UP_TO_15 "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15"
#define FOR_PREDICATES(code) ".irp n," UP_TO_15 "\n" code "\n.endr\n"
#define FOR_VECTORS(code)                                                                          \
    ".irp n," UP_TO_15 ",16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" code "\n.endr\n"

/* x13 to x15 are the caller's to keep. SVE's predicates take the room of two vectors. */
// clang-format off
#define KEEPING_REGISTERS(name, callee) \
    ASSEMBLY_FUNCTION(name, \
        ".arch_extension fp\n .arch_extension sve\n" \
        "sub sp, sp, #176\n" \
        FOR_GENERAL("str x\\n, [sp, #8*\\n]") \
        "mrs x0, nzcv\n mrs x1, fpsr\n stp x0, x1, [sp, #152]\n str x30, [sp, #168]\n" \
        "adrp x0, cd_has_sve\n ldrb w0, [x0, #:lo12:cd_has_sve]\n cbz w0, 1f\n" \
        "addvl sp, sp, #-32\n" FOR_VECTORS("str z\\n, [sp, #\\n, mul vl]") \
        "addvl sp, sp, #-2\n" FOR_PREDICATES("str p\\n, [sp, #\\n, mul vl]") \
        "bl " callee "\n" \
        FOR_PREDICATES("ldr p\\n, [sp, #\\n, mul vl]") "addvl sp, sp, #2\n" \
        FOR_VECTORS("ldr z\\n, [sp, #\\n, mul vl]") "addvl sp, sp, #16\n addvl sp, sp, #16\n" \
        "b 2f\n" \
        "1: sub sp, sp, #512\n" FOR_VECTORS("str q\\n, [sp, #16*\\n]") \
        "bl " callee "\n" \
        FOR_VECTORS("ldr q\\n, [sp, #16*\\n]") "add sp, sp, #512\n" \
        "2: ldp x0, x1, [sp, #152]\n msr nzcv, x0\n msr fpsr, x1\n ldr x30, [sp, #168]\n" \
        FOR_GENERAL("ldr x\\n, [sp, #8*\\n]") \
        "add sp, sp, #176\n ret\n")
// clang-format on

#else

/* The flags are the caller's to keep. The mask 0xe7 has x87, SSE, AVX and AVX-512, whose state ends
 * by byte 2,688. Its header, at byte 512, must start as zeros. On Windows, a callee may use 32
 * bytes of its caller's stack. */
// clang-format off
#define KEEPING_REGISTERS(name, callee) \
    ASSEMBLY_FUNCTION(name, \
        ".irp r,rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11,rbp\n pushq %\\r\n.endr\n" \
        "movq %rsp,%rbp; subq $2688,%rsp; andq $-64,%rsp\n" \
        "cmpb $0,cd_has_xsave(%rip); je 1f\n" \
        "xorl %edx,%edx; movl $0xe7,%eax\n" \
        ".irp n,0,1,2,3,4,5,6,7\n movq %rdx,512+8*\\n(%rsp)\n.endr\n" \
        "xsave64 (%rsp); subq $32,%rsp; call " callee "; addq $32,%rsp\n" \
        "xorl %edx,%edx; movl $0xe7,%eax; xrstor64 (%rsp)\n" \
        "jmp 2f\n" \
        "1: fxsave64 (%rsp); subq $32,%rsp; call " callee "; addq $32,%rsp; fxrstor64 (%rsp)\n" \
        "2: movq %rbp,%rsp\n" \
        ".irp r,rbp,r11,r10,r9,r8,rdi,rsi,rdx,rcx,rax\n popq %\\r\n.endr\n" \
        "ret\n")
// clang-format on

#endif

#endif
