/* Starts main at the same place in a page each time. The kernel starts the stack at a random one,
 * which would move its cache lines from run to run. */
#include "recorder.h"

#include <alloca.h>
#include <stdlib.h>

enum { PAGE_BYTES = 4096 };

int real_main(int count, char **arguments, char **environment) __asm__("__real_main");
int cd_main(int count, char **arguments, char **environment) __asm__("__wrap_main");

/* Right after the module has connected. Until main, the stack is left out. */
__attribute__((constructor(102))) static void cd_await_main(void) {
    struct message message = cd_begin_message(CD_ANY_TIME);
    if (message.ring) {
        message.words[0] = 0;
        cd_send(message, MESSAGE_MAIN, 1);
    }
}

int cd_main(int count, char **arguments, char **environment) {
    struct message message = cd_begin_message(CD_ANY_TIME);
    if (!message.ring) {
        return real_main(count, arguments, environment);
    }
    char *top = alloca((uintptr_t)__builtin_frame_address(0) % PAGE_BYTES + PAGE_BYTES);
    message.words[0] = (uintptr_t)top;
    cd_send(message, MESSAGE_MAIN, 1);
    exit(real_main(count, arguments, environment));
}
