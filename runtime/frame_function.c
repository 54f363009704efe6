/* Makes the function of --frame-function end a frame. It starts with a test of the tracing switch,
 * as every traced function does. That test becomes a call which ends the frame, and then tests. */
#include "recorder.h"
#include "saved_registers.h"

#include <errno.h>

__attribute__((visibility("hidden"))) void cd_frame_stub(void);

#ifdef __aarch64__

typedef uint32_t code_unit;
enum { PATCH_UNITS = 2 };

/* Compilers leave x13 to x15 to the tracer. The patch has put the return address in x13. */
ASSEMBLY_FUNCTION("cd_frame_stub",
                  "stp x13, x30, [sp, #-16]!\n bl cd_end_frame_keeping_registers\n"
                  "ldp x30, x14, [sp], #16\n"
                  "adrp x15, " TRACING_SYMBOL "\n ldrb w15, [x15, #:lo12:" TRACING_SYMBOL "]\n"
                  "ret x14\n");

/* adrp x15, which a linker may turn into adr; ldrb w15; cbz w15, .+8. Before it, only hints. */
static code_unit *cd_find_test(code_unit *entry) {
    while ((*entry & 0xfffff01f) == 0xd503201f) {
        entry++;
    }
    return (entry[0] & 0x1f00001f) == 0x1000000f && entry[2] == 0x3400004f ? entry : NULL;
}

/* mov x13, x30; bl cd_frame_stub */
static void cd_write_call(code_unit *test) {
    test[0] = 0xaa1e03ed;
    test[1] =
        0x94000000 | (uint32_t)((uintptr_t)cd_frame_stub - (uintptr_t)&test[1]) / 4 % (1 << 26);
    __builtin___clear_cache((char *)test, (char *)(test + PATCH_UNITS));
}

#else

typedef uint8_t code_unit;
enum { PATCH_UNITS = 7, CALL_BYTES = 5 };

ASSEMBLY_FUNCTION("cd_frame_stub",
                  "call cd_end_frame_keeping_registers\n cmpb $0," TRACING_SYMBOL "(%rip)\n ret\n");

/* cmpb $0,cd_is_tracing(%rip). Before it, only endbr64, or the nops of a patchable entry. */
static code_unit *cd_find_test(code_unit *entry) {
    while (*entry == 0x90 || memcmp(entry, "\xf3\x0f\x1e\xfa", 4) == 0) {
        entry += *entry == 0x90 ? 1 : 4;
    }
    int32_t distance = 0;
    memcpy(&distance, entry + 2, sizeof distance);
    return entry[0] == 0x80 && entry[1] == 0x3d &&
                   (uintptr_t)(entry + PATCH_UNITS) + (uintptr_t)distance ==
                       (uintptr_t)&cd_is_tracing
               ? entry
               : NULL;
}

/* call cd_frame_stub; nop; nop */
static void cd_write_call(code_unit *test) {
    uint32_t distance = (uint32_t)((uintptr_t)cd_frame_stub - (uintptr_t)(test + CALL_BYTES));
    test[0] = 0xe8;
    memcpy(test + 1, &distance, sizeof distance);
    test[CALL_BYTES] = test[CALL_BYTES + 1] = 0x90;
}

#endif

/* A compiler that has seen a function knows which registers it leaves alone. */
KEEPING_REGISTERS("cd_end_frame_keeping_registers", "cd_end_frame");

/* Returns an error number. */
static int cd_patch(uintptr_t entry) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the profiler gives the address as a number
    code_unit *test = cd_find_test((code_unit *)entry);
    int error = test ? cd_protect_code(test, PATCH_UNITS * sizeof *test, true) : ENOEXEC;
    if (!error) {
        cd_write_call(test);
        cd_protect_code(test, PATCH_UNITS * sizeof *test, false);
    }
    return error;
}

void cd_patch_frame_function(const struct module_message *module) {
    struct process_roster *roster = cd_channel->roster;
    struct frame_question *question = &roster->processes[cd_channel->number].question;
    if (!roster->frames.has_function) {
        return;
    }
    cd_write_text(question->path, module->path, sizeof question->path - 1);
    question->is_open = true;
    while (question->is_open) {
        if (cd_is_left_out() || cd_profiler_has_gone()) {
            return;
        }
        cd_sleep_a_millisecond();
    }
    for (uint32_t i = 0; i < question->entry_count; i++) {
        int error = cd_patch(module->bias + question->entries[i]);
        if (error) {
            roster->patching_error = error;
        }
    }
}
