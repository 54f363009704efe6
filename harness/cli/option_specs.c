#include "cli/option_specs.h"

const struct option_spec option_specs[OPTION_COUNT] = {
    [OPTION_VARIANT] =
        {"--variant", FORM_LIST, "A,B",
         "Use only these variants. A variant that you name twice races against itself."},
    [OPTION_SCENARIO] = {"--scenario", FORM_LIST, "S,T",
                         "Use only these scenarios. `check` also accepts the names that `list` "
                         "shows under checks."},
    [OPTION_N] = {"--n", FORM_LIST, "1000,64k,1M",
                  "The numbers of items, up to 1000M; k is 1,000. Without --scenario, only the "
                  "default scenario runs."},
    [OPTION_SET] = {"--set", FORM_REPEATED, "KEY=V[,V...]",
                    "Set a parameter. Several values make a sweep. Repeat the option to get every "
                    "combination."},
    [OPTION_SEED] = {"--seed", FORM_SINGLE, "N",
                     "The seed of the generated input. The default is 1."},
    [OPTION_FRAMES] = {"--frames", FORM_SINGLE, "N", "How many frames to verify in each trial."},
    [OPTION_FRAME_RANGE] =
        {"--frames", FORM_SINGLE, "FIRST-LAST",
         "Trace only these frames: a range such as 600-660 or 600-, or a count such as 60."},
    [OPTION_LIBRARY] = {"--library", FORM_PATHS, "FOLDER",
                        "Count code that is inlined from this folder for the line that called it. "
                        "Can be repeated."},
    [OPTION_TRACE] = {"--trace", FORM_PATH, "FILE",
                      "Use positions from your game in place of generated input: a table of frame, "
                      "id, x and y. Use - for standard input."},
    [OPTION_COLUMNS] = {"--columns", FORM_SINGLE, "x=X,y=Z",
                        "Choose the columns of the trace, by heading or by number."},
    [OPTION_ADD] = {"--add", FORM_PATHS, "FILE",
                    "Add your own duel, struct or variant: a C or C++ file, or a shared library. "
                    "Can be repeated."},
    [OPTION_CFLAGS] = {"--cflags", FORM_REPEATED, "FLAGS",
                       "Compiler flags, further sources and libraries for your own files."},
    [OPTION_TOOLCHAIN] = {"--toolchain", FORM_REPEATED, "'CC FLAGS'",
                          "Build all variants with this compiler and flags, as in 'clang -O2'. "
                          "Repeat the option to race several builds."},
    [OPTION_TOLERANCE] = {"--tolerance", FORM_OPTIONAL, "[SHARE]",
                          "Accept floats that differ by rounding, up to this share of their size. "
                          "The default share is 1e-5."},
    [OPTION_BASELINE] = {"--baseline", FORM_SINGLE, "VARIANT",
                         "Give speed-ups relative to this variant. The default is the first "
                         "variant that was timed."},
    [OPTION_CROSSOVER] =
        {"--crossover", FORM_SINGLE, "KEY",
         "Find the value of this parameter, or of n, at which the winner changes."},
    [OPTION_BUDGET] = {"--budget", FORM_TIME, "TIME",
                       "Show how many items fit in this frame time, as in 2ms, 500us or 60fps."},
    [OPTION_PRESET] = {"--preset", FORM_SINGLE, "quick|full",
                       "Choose the default sizes and sweeps. quick takes minutes and is the "
                       "default; full takes about an hour."},
    [OPTION_FRAME_LIMIT] = {"--frame-limit", FORM_TIME, "TIME",
                            "Skip a variant if its frame takes longer than this, as in 5s."},
    [OPTION_ISA] = {"--isa", FORM_SINGLE, "NAME",
                    "The instruction set of all variants: portable, avx2 or neon. The default is "
                    "the best that the processor has."},
    [OPTION_CPU] = {"--cpu", FORM_SINGLE, "N",
                    "Pin to this CPU. The default is one of the fastest kind. For a CPU in "
                    "isolcpus, start cacheduel under taskset."},
    [OPTION_TOPOLOGY] = {"--topology", FORM_PATH, "FILE.xml",
                         "Take cores and caches from a file that lstopo wrote. Timings are still "
                         "of this machine, and are not pinned."},
    [OPTION_CACHES] = {"--caches", FORM_SINGLE, "L1=48K/12,...",
                       "Describe the caches yourself, each as SIZE[/WAYS[/LINE]]; K is 1,024."},
    [OPTION_TLB] = {"--tlb", FORM_SINGLE, "1536/12/4K",
                    "Describe the simulated TLB, as ENTRIES[/WAYS[/PAGE]]."},
    [OPTION_INTO] = {"--into", FORM_PATH, "FILE",
                     "Add to the results file of a run, in place of writing a new file."},
    [OPTION_OUTPUT] = {"--output", FORM_PATH, "PATH",
                       "Where to write; -o for short. For results, the default is "
                       "results/local/COMMAND-DATE-TIME.json, and - is standard output."},
    [OPTION_RESUME] =
        {"--resume", FORM_SWITCH, "",
         "Finish the interrupted run in the file of -o, or else the newest one in results/local."},
    [OPTION_FORMAT] =
        {"--format", FORM_SINGLE, "FORMAT",
         "csv, markdown, gbench (Google Benchmark's JSON) or callgrind (for a profile)."},
    [OPTION_FAIL_ON_REGRESSION] =
        {"--fail-on-regression", FORM_SINGLE, "PCT",
         "Exit with 1 if a variant got slower by more than this percentage, or now fails."},
    [OPTION_FAIL_ON_MISSES] =
        {"--fail-on-misses", FORM_SINGLE, "PCT",
         "Exit with 1 if the simulated misses at any level rose by more than this percentage."},
    [OPTION_FAIL_ON_VANISHED] =
        {"--fail-on-vanished", FORM_SWITCH, "",
         "Exit with 1 if NEW lacks a duel, an entry or a figure that OLD has."},
    [OPTION_EMIT] =
        {"--emit", FORM_PATH, "FILE.h",
         "Write the recommended layout as a C header, or as a C++ header if FILE ends in .hpp."},
    [OPTION_CPP] = {"--cpp", FORM_SWITCH, "",
                    "Write C++, as NAME.cpp. A NAME that ends in .cpp has the same effect."},
    [OPTION_TABLES] = {"--tables", FORM_SWITCH, "",
                       "Print the table of every duel. On a terminal, a run of over six duels "
                       "otherwise prints one line for each."},
    [OPTION_NO_SUMMARY] =
        {"--no-summary", FORM_SWITCH, "",
         "Leave out the summary at the end, and any simulation that only the summary needs."},
    [OPTION_JSON] = {"--json", FORM_SWITCH, "", "Print JSON."},
    [OPTION_HELP] = {"--help", FORM_SWITCH, "", "Print this help; -h for short."},
};
