#include "race/warning.h"

#include "base/text.h"

#include <assert.h>

#define USE_A_RELEASE_BUILD "time a plain `meson setup --buildtype=release` build"
#define KINDS_OF_CORE                                                                              \
    "there are {count} kinds of core, and the results hold only for the kind of CPU {cpu}: {text}"

static const struct {
    const char *cause, *cure;
    bool minor;
} wording[WARNING_CODE_COUNT] = {
    [WARNING_DEBUG_BUILD] =
        {"this is a debug build, whose figures say nothing about optimised code",
         USE_A_RELEASE_BUILD},
    [WARNING_INSTRUMENTED_BUILD] =
        {"this build has a sanitizer or coverage in it, which distorts every figure",
         USE_A_RELEASE_BUILD},
    [WARNING_NO_COUNTER] = {"no counter for {text}: {counter_error}"},
    [WARNING_FOREIGN_TOPOLOGY] = {"the topology is that of another machine. The sizes follow its "
                                  "caches, but the timings come from this machine, without pinning",
                                  "leave out --topology, HWLOC_XMLFILE and HWLOC_SYNTHETIC"},
    [WARNING_NOT_PINNED] = {"cannot pin to CPU {cpu}, so measurements may move between cores",
                            "allow sched_setaffinity, or choose another CPU with --cpu"},
    [WARNING_UNKNOWN_CACHES] =
        {"the cache sizes are unknown, so default sizes assume 32 KiB, 1 MiB and 16 MiB",
         "give them as in --caches L1=48K,L2=2M,L3=30M"},
    [WARNING_PRESET_TOO_SMALL] = {"the {text} preset stops at {bytes} of data, which is "
                                  "not well past the last cache of {cache_bytes}",
                                  "use --preset full, or choose sizes with --n"},
    [WARNING_SMALLER_CACHE] =
        {"the last cache is reported as {cache_bytes}, but serves random loads only up to about "
         "{bytes}; default sizes, charts and the cache model use the smaller size",
         "none is needed; `cacheduel probe` measures it again, and --caches overrides it",
         .minor = true},
    [WARNING_BUSY_MACHINE] = {"the machine is busy, with a load of {load} on {cpus} CPUs",
                              "stop other work, and run again"},
    [WARNING_DRIFT] =
        {"the machine's own speed differed by a factor of {ratio} between duels, which "
         "has widened the confidence intervals",
         "use a machine whose cores are not shared"},
    [WARNING_HYBRID_CORES] = {KINDS_OF_CORE, "run again with {advice}", .minor = true},
    [WARNING_OTHER_FAST_CORES] = {KINDS_OF_CORE, "run again with {advice}"},
    [WARNING_SMT] = {"CPU {cpu} shares its core and caches with another hardware thread",
                     "keep the machine idle, or switch SMT off", .minor = true},
    [WARNING_GOVERNOR] = {"the {text} governor changes the clock speed with the load",
                          "run `sudo cpupower frequency-set -g performance`", .minor = true},
    [WARNING_TURBO] =
        {"turbo makes the clock speed follow the temperature",
         "write 1 to intel_pstate/no_turbo or 0 to cpufreq/boost, under /sys/devices/system/cpu",
         .minor = true},
    [WARNING_VIRTUAL_MACHINE] = {"this is a virtual machine: other guests may share the last "
                                 "cache, and TLB misses cost more",
                                 "measure on the kind of machine that you ship on", .minor = true},

    [WARNING_NO_OUTPUT] =
        {"the commands have no steady output to compare, so one may be faster only "
         "because it does less. Print a checksum, or name an output file with --file"},
    [WARNING_SHORT_RUN] =
        {"{text} runs for under 10 ms, and about 1 ms of each run goes to starting it. "
         "Give the commands more work, or judge them by --figure"},
    [WARNING_LEFT_PROCESSES] =
        {"{text} left processes running, which were ended. If they do its work, "
         "make the command wait for them"},

    [WARNING_OPENMP_IGNORED] = {"{text} has OpenMP pragmas, but was built without OpenMP and runs "
                                "on one thread; add --cflags -fopenmp"},
    [WARNING_LONE_CASE] =
        {"{text} has only one case, so there is nothing to race it against. Cases race each other "
         "if their first argument, the pattern, is the same"},
    [WARNING_FIXED_MEMORY] = {"the memory of {text}'s cases does not grow with cd_size, so only n "
                              "= {count} is run; choose sizes with --n"},
    [WARNING_SIZES_CAPPED] = {"the sizes of {text} stop at {count}, since {advice}. Set most_size "
                              "in CD_DUEL, or choose sizes with --n"},

    [WARNING_UNVERIFIED] =
        {"unverified: {text}. No answers were compared, so a case that leaves out work can win"},
    [WARNING_NAN_ANSWER] =
        {"unverified: {text}. Every value of the answer '{advice}' is NaN, which a wrong formula "
         "gives too. Look for a division by zero, or for input that is all zeros"},
    [WARNING_GROWING_MEMORY] = {"{text} holds {bytes} more after every frame. If that is a leak, "
                                "its times include the page faults of new memory"},
    [WARNING_ROUNDING_GREW] = {"the rounding errors of {text} grew past the tolerance by frame "
                               "{count}, so its later frames were not checked"},
    [WARNING_ROWS_LEFT_OUT] = {"left out {count} row{s} of the trace without a position"},
    [WARNING_CUT_OFF] = {"the trace's last line, {line}, is cut off, and was left out. If it is "
                         "whole, add a line end"},
    [WARNING_FROM_WORKLOAD] = {"{text}"},
    [WARNING_SHORT_RECORDING] = {"this trace is short and is played many times, so the branch "
                                 "predictor can learn it, which flatters variants that branch"},
    [WARNING_SHARED_CORE] = {"noise: the core was shared, so samples took {ratio} times as long as "
                             "their CPU time; stop other work, or choose another --cpu"},
    [WARNING_SPOILED] =
        {"noise: a core was shared, so a thread took {ratio} times as long as its CPU time, and "
         "these times cannot be trusted; stop other work, and run again"},
    [WARNING_STOPWATCH_COST] =
        {"the timer's own cost, which is subtracted from each frame, is over half the time of "
         "{text}. That widens the confidence intervals; use a larger n"},
    [WARNING_FEWER_CORES] = {"{cpus} threads share {count} cores"},
    [WARNING_MIXED_CORES] =
        {"only {count} of the {cpus} threads run on {text} cores, and work that is split evenly "
         "waits for the slowest; to stay on one kind of core, use --set threads={count}"},
    [WARNING_CACHE_SWEEP] = {"{text} allocates memory that cannot be flushed, so every entry is "
                             "made cold by sweeping a buffer, which evicts its code and input too. "
                             "These times are higher than in a duel without it"},
    [WARNING_OTHER_ISA] =
        {"{text}, and its rivals for wider vectors; give its source file to --add, or name that "
         "instruction set with --isa"},
    [WARNING_THREAD_SAFETY] = {"thread safety was not checked, and a variant without it may be "
                               "faster; scenario {text} checks it, and needs two CPUs"},
    [WARNING_FINAL_STATE_UNCHECKED] =
        {"the states after the timed frames could not be checked against {text}"},
    [WARNING_WAITS] =
        {"{text} blocked or worked on other threads, so this duel is judged by wall time"},
    [WARNING_FEW_FRAMES] = {"frames were too slow to play {count} in a row, so work that comes "
                            "only now and then may be missing from the time of {text}. If there is "
                            "such work, race a smaller n, or use --preset full"},
};

struct warning warning_with_text(enum warning_code code, const char *text) {
    struct warning warning = {code};
    SAY(&warning, "%s", text);
    return warning;
}

static struct sentence fill(const char *template, const struct warning *warning) {
    enum counter_error error = warning->counter_error;
    return fill_template(template, (struct placeholder[]){
                                       {"{text}", warning->text},
                                       {"{advice}", warning->advice},
                                       {"{count}", format_count(warning->count).text},
                                       {"{line}", format_word("%.0f", warning->count).text},
                                       {"{s}", warning->count == 1 ? "" : "s"},
                                       {"{cpu}", format_word("%d", warning->cpu).text},
                                       {"{cpus}", format_count(warning->cpus).text},
                                       {"{ratio}", format_word("%.2f", warning->ratio).text},
                                       {"{load}", format_word("%.1f", warning->count).text},
                                       {"{bytes}", format_bytes(warning->bytes).text},
                                       {"{cache_bytes}", format_bytes(warning->cache_bytes).text},
                                       {"{counter_error}", error ? counter_error_cause(error) : ""},
                                       {NULL},
                                   });
}

struct sentence warning_cause(const struct warning *warning) {
    assert(warning->code < WARNING_CODE_COUNT);
    return fill(wording[warning->code].cause, warning);
}

struct sentence warning_cure(const struct warning *warning) {
    return fill(warning->counter_error ? counter_error_cure(warning->counter_error)
                                       : text_or(wording[warning->code].cure, ""),
                warning);
}

struct sentence warning_message(const struct warning *warning) {
    struct sentence message = warning_cause(warning);
    struct sentence cure = warning_cure(warning);
    if (*cure.text) {
        SAY(&message, ". Fix: %s.", cure.text);
    }
    return message;
}

bool warning_is_serious(const struct warning *warning) {
    return !wording[warning->code].minor;
}
