#include "cache/local_trace.h"

#include "base/os/thread_block.h"

enum { BUFFER_WORDS = 2048 };

static struct {
    struct trace_reader reader;
    touch_visitor visit;
    void *context;
    struct trace_port *port;
    bool is_busy;
    uint64_t words[BUFFER_WORDS + SLACK_WORDS];
} trace;

static _Thread_local bool is_traced_thread;

bool is_traced_module(const struct module *module) {
    return module_symbol(module, PORT_SYMBOL) != NULL;
}

static bool read_own_code(void *context, uint64_t address, void *bytes, size_t count) {
    (void)context;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a tag holds the address as a number
    memcpy(bytes, (const void *)address, count);
    return true;
}

static void start_buffer(void) {
    set_own_place((struct buffer_place){trace.words, trace.words + BUFFER_WORDS});
}

void local_trace_open(touch_visitor visit, void *context) {
    trace.reader.read_code = read_own_code;
    trace.visit = visit;
    trace.context = context;
    is_traced_thread = true;
    start_buffer();
}

void local_trace_drain(void) {
    if (!is_traced_thread) {
        discard_own_records();
        return;
    }
    trace.is_busy = true;
    for (const uint64_t *record = trace.words, *end = own_place().cursor; record < end;) {
        struct trace_site *site = site_of(&trace.reader, record);
        count_instructions(&trace.reader, site);
        visit_touches(&trace.reader, site, record, trace.visit, trace.context);
        record += site->note.words;
    }
    trace.is_busy = false;
    start_buffer();
}

void local_trace_follow(const struct module *module) {
    if (trace.port) {
        *trace.port->is_tracing = false;
    }
    local_trace_drain();
    trace.port = module ? module_symbol(module, PORT_SYMBOL) : NULL;
    if (trace.port) {
        trace.port->renew_buffer = local_trace_drain;
        *trace.port->is_tracing = true;
    }
}

bool local_trace_is_busy(void) {
    return trace.is_busy;
}

struct instruction_counts local_trace_take_counts(void) {
    struct instruction_counts counts = trace.reader.counts;
    trace.reader.counts = (struct instruction_counts){0};
    return counts;
}
