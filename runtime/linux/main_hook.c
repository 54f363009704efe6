/* Starts main at the same low bits of an address each time. The kernel and the environment move the
 * stack, which would change its cache lines and its places in the model's tables. */
#include "linux/process.h"

#include <alloca.h>
#include <stdlib.h>

int real_main(int count, char **arguments, char **environment) __asm__("__real_main");
int cd_main(int count, char **arguments, char **environment) __asm__("__wrap_main");

const bool cd_has_main_hook = true;

int cd_main(int count, char **arguments, char **environment) {
    if (!cd_channel) {
        return real_main(count, arguments, environment);
    }
    char *top = alloca((uintptr_t)__builtin_frame_address(0) % SET_SPAN + PAGE_BYTES);
    cd_leave_out_stack((uintptr_t)top);
    exit(real_main(count, arguments, environment));
}
