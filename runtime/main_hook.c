/* Starts main at the same place in a page each time. The kernel starts the stack at a random one,
 * which would move its cache lines from run to run. */
#include "recorder.h"

#include <alloca.h>
#include <stdlib.h>

int real_main(int count, char **arguments, char **environment) __asm__("__real_main");
int cd_main(int count, char **arguments, char **environment) __asm__("__wrap_main");

const bool cd_has_main_hook = true;

int cd_main(int count, char **arguments, char **environment) {
    if (!cd_channel) {
        return real_main(count, arguments, environment);
    }
    char *top = alloca((uintptr_t)__builtin_frame_address(0) % PAGE_BYTES + PAGE_BYTES);
    cd_leave_out_stack((uintptr_t)top);
    exit(real_main(count, arguments, environment));
}
