/* In a traced module that the harness loads, the harness itself takes the records. */
#include "tracing.h"

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)

AT_START(cd_start_module) {
    cd_reserve_thread_block();
}
#else
#define EXPORTED __attribute__((visibility("protected")))
#endif

EXPORTED struct trace_port cacheduel_trace_port = {&cd_is_tracing, discard_own_records};

void cd_renew_buffer(void) {
    cacheduel_trace_port.renew_buffer();
}
