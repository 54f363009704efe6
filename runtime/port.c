/* In a traced module that the harness loads, the harness itself takes the records. */
#include "tracing.h"

__attribute__((visibility("protected"))) struct trace_port cacheduel_trace_port = {
    &cd_is_tracing, discard_own_records};

void cd_renew_buffer(void) {
    cacheduel_trace_port.renew_buffer();
}
