#include "race/reason.h"

#include "base/os/host.h"
#include "base/text.h"

#include <assert.h>
#include <string.h>

static const struct {
    enum reason_kind kind;
    const char *template;
} wording[REASON_CODE_COUNT] = {
    [REASON_NONE] = {KIND_NONE, ""},

    [REASON_NOT_BUILT] = {KIND_UNAVAILABLE, "not built: {text}"},
    [REASON_EXCLUDED] = {KIND_UNAVAILABLE, "{text}"},
    [REASON_INPUT_REFUSED] = {KIND_UNAVAILABLE, "{text}"},
    [REASON_TOO_FEW_CPUS] =
        {KIND_UNAVAILABLE,
         "threads={count} needs {count} CPUs, but this process may use only {limit}"},
    [REASON_TOO_FEW_THREADS] = {KIND_UNAVAILABLE,
                                "OpenMP gave fewer than {count} threads; unset OMP_THREAD_LIMIT"},
    [REASON_ISA_RULED_OUT] = {KIND_UNAVAILABLE, "it needs {text}, which --isa rules out"},
    [REASON_ISA_LACKING] = {KIND_UNAVAILABLE, "it needs {text}, which this processor lacks"},
    [REASON_OTHER_OPENMP] =
        {KIND_UNAVAILABLE,
         "it uses another OpenMP runtime than the one whose threads this cacheduel pins; "
         "build both with the same compiler"},
    [REASON_UNSEEN_THREADS] = {KIND_UNAVAILABLE,
                               "it starts threads of its own, whose work Windows has no fine clock "
                               "for. Compare whole programs with `cacheduel race`, or use Linux"},
    [REASON_CASE_SKIPPED] = {KIND_UNAVAILABLE, "{text}"},
    [REASON_UNVERIFIED] =
        {KIND_UNVERIFIED,
         "unverified: no other variant can run at this size, so its answers cannot be checked"},

    [REASON_EMPTY_FRAME] =
        {KIND_UNTIMED_WORK,
         "not ranked: its frame takes no longer than an empty one, so the compiler has probably "
         "removed the work. Store the result in the state, or pass its address to cd_keep. If the "
         "work really is that small, repeat it within the frame"},
    [REASON_DEFERRED_WORK] =
        {KIND_UNTIMED_WORK,
         "not ranked: it puts off work until its state is exported, which is not timed. After {n} "
         "frames, an export took {seconds} longer than usual"},
    [REASON_NEVER_STEADY] =
        {KIND_UNTIMED_WORK,
         "not ranked: its frames keep getting slower, and took {seconds} each by frame {n}. Fill "
         "its state in `create`, and have each frame remove as much as it adds"},
    [REASON_RESTLESS_THREADS] =
        {KIND_UNTIMED_WORK, "not ranked: a thread of its own was still running {seconds} after its "
                            "last frame. Have idle threads sleep"},
    [REASON_UNCHARGED_WORK] =
        {KIND_UNTIMED_WORK,
         "not ranked: a thread of its own does {seconds} of work for each frame while the timer is "
         "stopped. Wake the thread, or wait for it, within the frame"},

    [REASON_SLOW_FRAME] =
        {KIND_TOO_SLOW, "too slow: a frame takes over {seconds}; --frame-limit raises that limit"},
    [REASON_SLOW_AT_SMALLER_SIZE] =
        {KIND_TOO_SLOW,
         "too slow: a frame already took too long at n = {n}; --frame-limit raises the limit"},
    [REASON_SLOW_TO_CREATE] = {KIND_TOO_SLOW, "too slow to create; --frame-limit raises the limit"},
    [REASON_INPUT_TOO_BIG] =
        {KIND_TOO_BIG, "too big: the input alone needs {bytes}, and only {memory} is available"},
    [REASON_INPUT_OUT_OF_MEMORY] = {KIND_TOO_BIG, "too big: its input does not fit in memory"},
    [REASON_HEAP_EXHAUSTED] = {KIND_TOO_BIG, "too big: it needs over {bytes}, which is what its "
                                             "input leaves of the {memory} available"},
    [REASON_MALLOC_EXHAUSTED] = {KIND_TOO_BIG, "too big: a block of {bytes} that it allocated "
                                               "{step} took it past the {memory} available"},
    [REASON_OUTGREW_MEMORY] = {KIND_TOO_BIG,
                               "too big: it grew past the {memory} available while it was timed"},
    [REASON_TOO_BIG_WITH_RIVALS] =
        {KIND_TOO_BIG, "too big: with its rivals it needs {bytes}, and only {memory} is available"},
    [REASON_KILLED_FOR_MEMORY] =
        {KIND_TOO_BIG,
         "too big: the kernel ended it {step} for lack of memory, with {memory} available"},

    [REASON_WRONG_ANSWER] = {KIND_WRONG, "wrong answer in frame {count}: {text}"},
    [REASON_ROUNDING] = {KIND_WRONG,
                         "differs only by rounding in frame {count}: {text}. Floats are compared "
                         "bit for bit; to race it anyway, add --tolerance"},
    [REASON_WRONG_WHEN_TIMED] = {KIND_WRONG,
                                 "wrong answer after {n} timed frames, though it agrees with "
                                 "{text} when it plays alone and is checked after each. Look for a "
                                 "data race, or for memory that it reads before it has written it"},
    [REASON_UNSTEADY_REFERENCE] =
        {KIND_ERROR, "cannot be checked, since the reference does not repeat its own answers in "
                     "frame {count}: {text}. Look for pointers, padding or uninitialised memory in "
                     "the answers, a seed from the clock, or a data race"},
    [REASON_UNSTEADY_ANSWER] = {KIND_ERROR, "its `answer` function gives another result when it is "
                                            "called again; it must not change the state"},
    [REASON_CASE_FAILED] = {KIND_ERROR, "stopped {step}: {text}"},
    [REASON_BROKEN_CONTRACT] = {KIND_WRONG, "wrong answer from frame {count} on: {text}"},
    [REASON_FALSE_OUT_OF_MEMORY] =
        {KIND_WRONG, "claimed to be out of memory by frame {count}, though no allocation failed"},
    [REASON_LEAK] =
        {KIND_WRONG,
         "leak: it released {count} blocks fewer than it allocated, of {exact_bytes} bytes"},
    [REASON_WRONG_RELEASE_SIZE] =
        {KIND_WRONG, "it released a block with a size that differs from the size it allocated"},
    [REASON_WROTE_PAST_BLOCK] = {KIND_WRONG,
                                 "overrun: it wrote past the end of a {exact_bytes}-byte block"},
    [REASON_BAD_FREE] = {KIND_WRONG, "bad free {step}: it freed a block twice, freed a pointer "
                                     "into the middle of one, or wrote outside one"},
    [REASON_SIGNALLED] = {KIND_CRASHED, "crashed {step} with {text}{null_state}"},
    [REASON_EXITED] = {KIND_CRASHED, "crashed {step}: the process exited with status {count}"},
    [REASON_OVERRAN] = {KIND_HUNG, "hung {step}: still running after {seconds}"},
    [REASON_STALLED] = {KIND_HUNG, "hung {step}: asleep for {seconds}"},
    [REASON_HEADER_MISMATCH] =
        {KIND_ERROR,
         "header-version mismatch: it was built for another version of cacheduel; rebuild it with "
         "the headers of this version, or give its source file to --add"},

    [REASON_MODEL_HAS_ONE_CORE] = {KIND_NOT_SIMULATED,
                                   "the cache model has one core, and this duel has threads"},
    [REASON_CASE_HAS_THREADS] = {KIND_NOT_SIMULATED,
                                 "the cache model has one core, and this case starts threads"},
    [REASON_MODEL_CANNOT_FLUSH] =
        {KIND_NOT_SIMULATED,
         "the cache model cannot flush memory that does not come from the given allocator"},
    [REASON_CAME_BUILT] =
        {KIND_NOT_SIMULATED,
         "it is a prebuilt library; to analyse it, give its source file to --add"},
    [REASON_NO_TRACED_BUILD] = {KIND_NOT_SIMULATED, "it has no traced build"},
    [REASON_NOTHING_TRACED] =
        {KIND_NOT_SIMULATED,
         "no access was traced; its frames do nothing, or this compiler cannot trace"},
    [REASON_TOO_MANY_ACCESSES] =
        {KIND_NOT_SIMULATED, "too long to simulate at the preset's sizes; name the size with --n"},
    [REASON_TOO_MANY_LINES] = {KIND_NOT_SIMULATED,
                               "too big: the cache model holds at most 2^31 cache lines"},
    [REASON_TOO_MANY_BLOCKS] = {KIND_NOT_SIMULATED,
                                "its memory is in more than the {n} separate regions that the "
                                "model can map; use a smaller --n"},
    [REASON_MODEL_OUT_OF_MEMORY] = {KIND_NOT_SIMULATED,
                                    "too big: the cache model's own tables do not fit in memory"},
    [REASON_ANALYSIS_NOT_NEEDED] = {KIND_NOT_SIMULATED, "not needed"},

    [REASON_STOPWATCH_FAILED] = {KIND_ERROR,
                                 "Google Benchmark did not run the sample exactly once"},
    [REASON_COPY_NOT_LOADED] = {KIND_ERROR, "cannot load a copy of its library: {text}"},
    [REASON_OUTPUT_FAILED] = {KIND_ERROR, "cannot write to standard output: {text}"},
    [REASON_NO_ROOM_TO_PROBE] = {KIND_ERROR, "there is no room for {bytes} of data"},
    [REASON_INTERRUPTED] = {KIND_ERROR, "interrupted"},
    [REASON_NO_PROCESS] = {KIND_ERROR, "cannot start a process: {text}"},
    [REASON_KILLED] = {KIND_KILLED,
                       "killed from outside {step}, by a user or by a program that frees memory"},

    [REASON_NOT_TIMED] = {KIND_NONE, "`analyze` does not time frames or read counters"},
    [REASON_NOT_TIMED_SINGLY] = {KIND_NONE, "frames were not timed one by one"},
    [REASON_TOO_FEW_FRAMES] =
        {KIND_NONE, "too few frames were timed: p50 and max need {count}, and p99 needs {limit}. "
                    "To time more, run fewer duels, or give a --budget that this frame fits"},
    [REASON_COUNTER_NOT_SCHEDULED] = {KIND_NONE, "the kernel gave it no counter during this duel"},
    [REASON_NOT_SIMULATED] = {KIND_NONE, "no cache was simulated"},
    [REASON_NO_LIMIT] = {KIND_NONE, "it needs all of `run`, `analyze` and `probe`"},
    [REASON_FASTER_THAN_PROBED] = {KIND_NONE, "it ran faster than the probed bandwidth allows, so "
                                              "the real caches keep lines that the model evicts"},
    [REASON_BYTES_UNKNOWN] =
        {KIND_NONE,
         "its memory is not from the given allocator, and malloc shows too little of it"},
    [REASON_CASE_HOLDS_NOTHING] = {KIND_NONE, "it holds no memory"},
    [REASON_PEAK_BYTES_UNKNOWN] = {KIND_NONE, "some of its memory is not from the given allocator"},
    [REASON_NOTHING_TO_PICTURE] = {KIND_NONE, "it holds no memory"},
};

struct reason reason_with_text(enum reason_code code, const char *text) {
    struct reason reason = {code};
    SAY(&reason, "%s", text);
    return reason;
}

static enum reason_code code_for_overrun(struct step step) {
    if (!step.may_be_slow) {
        return REASON_OVERRAN;
    }
    return step.activity == CREATING ? REASON_SLOW_TO_CREATE : REASON_SLOW_FRAME;
}

struct reason reason_of_child(struct child_report report, struct step step,
                              const struct reason *replied) {
    struct reason reason = *replied;
    switch (report.end) {
    case CHILD_FINISHED:
        break;
    case CHILD_SIGNALLED:
        reason = reason_with_text(REASON_SIGNALLED, describe_signal(report.detail));
        break;
    case CHILD_OUT_OF_MEMORY:
        /* What allocates for itself cannot be held to a limit, and needing memory is no fault. */
        reason = (struct reason){REASON_KILLED_FOR_MEMORY, .memory = (double)available_memory()};
        break;
    case CHILD_KILLED:
        reason = (struct reason){REASON_KILLED};
        break;
    case CHILD_EXITED:
        reason = (struct reason){REASON_EXITED, .count = report.detail};
        break;
    case CHILD_OVERRAN:
        reason = (struct reason){code_for_overrun(step), .seconds = step.cpu_limit};
        break;
    case CHILD_STALLED:
        reason = (struct reason){REASON_STALLED, .seconds = STALL_SECONDS};
        break;
    case CHILD_INTERRUPTED:
        reason = (struct reason){REASON_INTERRUPTED};
        break;
    case CHILD_NOT_STARTED:
        reason = reason_with_text(REASON_NO_PROCESS, strerror(report.detail));
        break;
    }
    reason.step = step;
    return reason;
}

enum reason_kind reason_kind(const struct reason *reason) {
    assert(reason->code < REASON_CODE_COUNT);
    return wording[reason->code].kind;
}

enum status reason_status(const struct reason *reason) {
    switch (reason_kind(reason)) {
    case KIND_NONE:
        return STATUS_OK;
    case KIND_WRONG:
    case KIND_CRASHED:
    case KIND_HUNG:
    case KIND_ERROR:
    case KIND_KILLED:
        return STATUS_FAILED;
    default:
        return STATUS_SKIPPED;
    }
}

bool reason_aborts(const struct reason *reason) {
    return reason->code == REASON_INTERRUPTED || reason->code == REASON_NO_PROCESS;
}

static struct word describe_step(struct step step) {
    static const char *const fixed[] = {
        [CREATING] = "in create",        [PLAYING] = "in",
        [EXPORTING] = "exporting after", [ANSWERING] = "answering after",
        [DESTROYING] = "in destroy",     [LOADING] = "as its library was loaded",
        [PROBING] = "while probing"};
    if (step.later_frames > 0) {
        return format_word("in one of frames %zu to %zu", step.frame,
                           step.frame + step.later_frames);
    }
    return step.activity >= PLAYING && step.activity <= ANSWERING
               ? format_word("%s frame %zu", fixed[step.activity], step.frame)
               : word_from(fixed[step.activity]);
}

struct sentence reason_message(const struct reason *reason) {
    assert(reason->code < REASON_CODE_COUNT);
    return fill_template(
        wording[reason->code].template,
        (struct placeholder[]){
            {"{text}", reason->text},
            {"{step}", describe_step(reason->step).text},
            {"{null_state}",
             reason->step.lacks_state
                 ? "; its state is NULL, since it has no `create` or that returned NULL"
                 : ""},
            {"{count}", format_word("%.0f", reason->count).text},
            {"{n}", format_count(reason->count).text},
            {"{limit}", format_word("%.0f", reason->limit).text},
            {"{seconds}", format_duration(reason->seconds).text},
            {"{bytes}", format_bytes(reason->bytes).text},
            {"{exact_bytes}", format_word("%.0f", reason->bytes).text},
            {"{memory}", format_bytes(reason->memory).text},
            {NULL},
        });
}

const char *reason_plain_message(enum reason_code code) {
    assert(code < REASON_CODE_COUNT && !strchr(wording[code].template, '{'));
    return wording[code].template;
}
