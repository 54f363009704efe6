/* What the rewriter makes of x86-64 instructions, against the processor's manual. */
#include "rewrite/x86_decoder.h"
#include "support.h"

static struct arena arena;

static struct instruction decoded(const char *text) {
    struct instruction instruction = {text};
    assert_null(x86_decode(&instruction, &arena));
    return instruction;
}

enum { READS = 1, WRITES = 2 };

TEST(a_memory_operand_has_its_size_and_direction) {
    static const struct {
        const char *text;
        size_t bytes;
        int use;
    } cases[] = {
        {"movzbl 3(%rdi), %eax", 1, READS},
        {"movslq (%rdi,%rsi,4), %rax", 4, READS},
        {"addw $1, x(%rip)", 2, READS | WRITES},
        {"cmpq %rax, 8(%rsp)", 8, READS},
        {"shlq %cl, (%rax)", 8, READS | WRITES},
        {"sarx %ecx, (%rax), %edx", 4, READS},
        {"setb (%rax)", 1, WRITES},
        {"cmovl (%rax), %rcx", 8, READS},
        {"xchgl (%rax), %ecx", 4, READS | WRITES},
        {"lock cmpxchg16b (%rdi)", 16, READS | WRITES},
        {"fldt 16(%rbp)", 10, READS},
        {"fistpl (%rsp)", 4, WRITES},
        {"fmull (%rax)", 8, READS},
        {"movss %xmm0, (%rax)", 4, WRITES},
        {"movsd (%rax), %xmm1", 8, READS},
        {"pmaxsd (%rax), %xmm1", 16, READS},
        {"movhps %xmm0, 8(%rax)", 8, WRITES},
        {"cvtsi2sdq (%rax), %xmm0", 8, READS},
        {"cvttss2si (%rax), %rcx", 4, READS},
        {"vcvtps2pd (%rax), %ymm0", 16, READS},
        {"vcvtpd2psy (%rax), %xmm0", 32, READS},
        {"vcvtps2ph $4, %ymm0, (%rax)", 16, WRITES},
        {"vpmovzxbd (%rax), %ymm0", 8, READS},
        {"vpmovqb %zmm0, (%rax)", 8, WRITES},
        {"vbroadcastss (%rax), %zmm0", 4, READS},
        {"vaddpd (%rax){1to8}, %zmm1, %zmm2", 8, READS},
        {"vextracti128 $1, %ymm0, (%rax)", 16, WRITES},
        {"vperm2f128 $1, (%rax), %ymm0, %ymm1", 32, READS},
        {"vpslld (%rax), %ymm0, %ymm1", 16, READS},
        {"vfmadd231ps (%rax), %zmm1, %zmm2", 64, READS},
        {"kmovw %k1, (%rax)", 2, WRITES},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct instruction instruction = decoded(cases[i].text);
        const struct memory_operand *operand = instruction.memory;
        if (instruction.memory_count != 1 || operand->bytes != cases[i].bytes ||
            operand->reads * READS + operand->writes * WRITES != cases[i].use) {
            fail_msg("%s", cases[i].text);
        }
    }
    assert_int_equal(decoded("leaq 8(%rax), %rcx").memory_count, 0);
    assert_int_equal(decoded("nopl 0(%rax)").memory_count, 0);
}

TEST(a_gather_has_as_many_lanes_as_fit_both_of_its_vectors) {
    struct memory_operand narrow = decoded("vpgatherqd %xmm2, 4(%rdi,%ymm1,4), %xmm0").memory[0];
    assert_int_equal(narrow.kind, EVENT_SIGN_LANES);
    assert_int_equal(narrow.lanes, 4);
    assert_string_equal(narrow.mask, "%xmm2");
    assert_string_equal(narrow.address.registers, "(%rdi)");
    struct memory_operand wide = decoded("vscatterdpd %zmm0, (%rdi,%ymm1,8){%k3}").memory[0];
    assert_int_equal(wide.kind, EVENT_BIT_LANES);
    assert_int_equal(wide.lanes, 8);
    assert_true(wide.writes && !wide.reads);
}

TEST(only_what_writes_all_flags_ends_their_life) {
    assert_int_equal(decoded("subq %rax, %rcx").flags, FLAGS_OVERWRITTEN);
    assert_int_equal(decoded("vucomisd %xmm0, %xmm1").flags, FLAGS_OVERWRITTEN);
    assert_int_equal(decoded("sbbl %eax, %eax").flags, FLAGS_READ);
    assert_int_equal(decoded("fcmovb %st(1), %st").flags, FLAGS_READ);
    const char *const others[] = {"incl %eax", "shlq %cl, %rax", "addsd %xmm0, %xmm1",
                                  "andps %xmm0, %xmm1", "cmpltsd %xmm0, %xmm1"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_int_equal(decoded(others[i]).flags, FLAGS_UNUSED);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_memory_operand_has_its_size_and_direction),
        cmocka_unit_test(a_gather_has_as_many_lanes_as_fit_both_of_its_vectors),
        cmocka_unit_test(only_what_writes_all_flags_ends_their_life),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
