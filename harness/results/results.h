/* The results of a run, as structs. docs/results.md says what each field means.
 *
 * What is not known is NAN in a figure, 0 in a count and NULL in a text or pointer. Each record's
 * `unknown` holds the fields that a later release wrote, so that they are written back. */
#ifndef HARNESS_RESULTS_RESULTS_H
#define HARNESS_RESULTS_RESULTS_H

#include "base/arena.h"
#include "base/counter.h"
#include "base/text.h"
#include "results/cache_results.h"
#include "results/origin.h"
#include "results/profile_results.h"
#include "results/struct_results.h"

#include <stdint.h>

/* --- A duel's parameters, by name, as results hold them. */

/* A choice, or else a number. With neither, the number is NAN. */
struct setting_value {
    const char *choice;
    double number;
    bool whole;
};

struct setting {
    const char *name;
    struct setting_value value;
};

typedef LIST_OF(struct setting_value) setting_value_list;
typedef LIST_OF(struct setting) setting_list;

struct setting_value setting_of(const setting_list *settings, const char *name);

bool values_equal(struct setting_value a, struct setting_value b);
/* In any order, and apart from the one called `ignored`, which may be NULL. */
bool settings_equal(const setting_list *a, const setting_list *b, const char *ignored);

/* As it would be typed. */
struct word format_setting(struct setting_value value);

/* --- What follows from several duels together. Entries are named by their labels. */

/* Duels that differ in one parameter and in nothing else. */
struct series_summary {
    const char *pattern, *scenario, *parameter;
    setting_list fixed;
    index_list duels; /* in the order of the parameter */
};

/* Values in a row that have the same outcome. */
struct range {
    setting_value_list values;
    const char *winner;
    text_list contenders;
    bool tie, spoiled, repeats_input;
    const char *unknown;
};

struct crossover {
    text_list from, to;
    struct setting_value low, high;
    setting_value_list unresolved;
    text_list not_timed;
    const char *unknown;
};

typedef LIST_OF(struct crossover) crossover_list;

struct sweep {
    struct series_summary series;
    LIST_OF(struct range) ranges;
    crossover_list crossovers, baseline_crossovers;
    const char *unknown;
};

/* Where a pattern's cure stops beating its plain variant. The duels lead from the one in the
 * summary towards the parameter's limit. */
struct threshold {
    struct series_summary series;
    double pays;  /* the last value at which it is faster, and clearly so if it stops; or NAN */
    double stops; /* the first at which it gains nothing, or NAN */
    const char *unknown;
};

/* How many items fit in a budget. */
struct capacity {
    size_t fits, exceeds, estimate;
    const char *unknown;
};

struct entry_capacity {
    const char *label;
    struct capacity typical, p99;
    const char *unknown;
};

struct budget {
    struct series_summary series;
    LIST_OF(struct entry_capacity) entries;
    const char *unknown;
};

enum status { STATUS_OK, STATUS_SKIPPED, STATUS_FAILED, STATUS_UNKNOWN };

/* What a program may need to know of a reason. */
enum reason_kind {
    KIND_NONE,
    KIND_UNAVAILABLE,
    KIND_UNVERIFIED,
    KIND_TOO_SLOW,
    KIND_TOO_BIG,
    KIND_NOT_SIMULATED,
    KIND_WRONG,
    KIND_CRASHED,
    KIND_HUNG,
    KIND_ERROR,
    KIND_UNTIMED_WORK,
    KIND_KILLED,
    REASON_KIND_COUNT
};

/* With its 95% interval. */
struct ratio {
    double estimate, low, high;
    const char *unknown;
};

/* One process's samples, in nanoseconds for each frame. */
struct process_samples {
    number_list cpu_ns, wall_ns; /* by round */
    number_list figure_ns;       /* that a command printed */
    double stopwatch_ns;         /* its own cost, which has been taken off them */
    const char *unknown;
};

/* Of frames that were timed one by one. */
struct frame_times {
    double p50, p99, max;
    size_t frames;
    const char *unknown;
};

struct counter_figures {
    double per_frame[COUNTER_COUNT];
    const char *unknown;
};

struct named_figure {
    const char *name;
    double value;
};

/* Why an entry is slower than a rival. */
enum cause_kind {
    CAUSE_UNKNOWN,
    CAUSE_SCATTERED_MISSES, /* from here to CAUSE_MORE_BYTES, they are in the caches */
    CAUSE_CHAINED_MISSES,
    CAUSE_NO_PREFETCHING,
    CAUSE_UNUSED_BYTES,
    CAUSE_MORE_BYTES,
    CAUSE_MISPREDICTIONS,
    CAUSE_INSTRUCTIONS,
    CAUSE_ATOMICS,
    CAUSE_LIBRARY_CODE,
    CAUSE_MORE_WORK,
    CAUSE_KIND_COUNT
};

struct cause_against {
    const char *rival; /* its label */
    enum cause_kind kind;
};

/* The file of a variant that the user added. */
struct source_file {
    const char *name, *digest;
    const char *unknown;
};

/* The reason for each figure that an entry lacks though it is ok. */
struct unmeasured {
    const char *frame_ns, *counters[COUNTER_COUNT], *ns_per_frame;
    const char *cache, *limit, *bytes, *peak_bytes;
    const char *unknown;
};

struct entry_result {
    const char *variant, *label, *kind, *phrase, *summary, *loses, *library, *isa;
    const char *compiler, *flags; /* NULL unless it was built while the command ran */
    const char *toolchain;        /* of --toolchain */
    const char *allocator;        /* that served a case's malloc, unless it had a private heap */
    const char *variables;        /* that make a cure of `try`, as a shell takes them */
    struct source_file source;
    enum status status;
    enum reason_kind reason_kind;
    const char *reason;
    const char *reason_with_paths; /* for the terminal, and never saved; NULL if it is the same */
    const char *digest;
    bool unverified; /* it races, though no answers show that it does the work */
    double rounding; /* the largest difference that --tolerance allowed it */

    double ns_per_frame, ns_per_item;
    double fresh_ns_per_frame; /* of the two entries whose order fresh input reverses */
    struct ratio speedup, behind_best;
    bool contender, is_baseline;

    size_t bytes, peak_bytes;
    size_t frames_per_sample, warm_up_frames;
    LIST_OF(struct process_samples) samples;
    struct frame_times frame_ns;
    struct counter_figures counters;
    LIST_OF(struct named_figure) work, phase_ns;
    const struct cache_result *cache;
    size_t least_accesses_per_frame; /* if they were too many to simulate */
    const struct bandwidth_limit *limit;
    LIST_OF(struct cause_against) causes; /* a conclusion */
    struct unmeasured unmeasured;
    const char *unknown;
};

struct recording_summary {
    const char *name, *digest;
    size_t frames, rows;
    const char *unknown;
};

/* The order of a parameter's choices. */
struct choice_order {
    const char *name;
    text_list choices;
};

struct parameter_meaning {
    const char *name, *meaning;
};

/* Words for a report. */
struct duel_about {
    const char *pattern, *scenario, *item, *items;
    const char *question;
    const char *file;         /* that defines the pattern, if it is a user's */
    const char *plain, *cure; /* variants, which need not be in the duel */
    const char *threshold;    /* the parameter along which the cure may stop paying, */
    double threshold_limit;   /* and its value at which that is most likely */
    LIST_OF(struct parameter_meaning) parameters;
    LIST_OF(struct choice_order) choices;
    text_list changed;                       /* the parameters that are not at their defaults */
    const struct struct_result *user_struct; /* if the variants are its layouts */
    const char *unknown;
};

struct verification_summary {
    const char *reference; /* NULL if variants were checked against each other */
    size_t frames;
    size_t count;
    const char *of;
    double tolerance;
    const char *unknown;
};

enum calibration_loop { LOOP_CLOCK, LOOP_CORE, LOOP_CACHE, CALIBRATION_LOOPS };

struct calibration_times {
    double ns[CALIBRATION_LOOPS];
    const char *unknown;
};

/* What the runs of whole programs were found to have in common. */
struct command_summary {
    size_t exit_status, files;
    size_t compared_lines, varying_lines; /* a line can be both */
    const char *unknown;
};

enum duel_clock { NOT_TIMED, TIMED_BY_CPU, TIMED_BY_WALL, TIMED_BY_FIGURE };

enum outcome {
    OUTCOME_NONE,
    OUTCOME_WIN,
    OUTCOME_TIE,
    OUTCOME_TOO_NOISY,
    OUTCOME_NO_RIVAL,
    OUTCOME_SPOILED,
    OUTCOME_REPEATS_INPUT
};

struct duel_result {
    const char *pattern, *scenario;
    setting_list params;
    uint64_t seed;
    struct recording_summary recording;
    struct duel_about about;
    double items_per_frame;
    size_t nominal_item_bytes;
    const char *command;
    const char *narrows; /* the parameter, if the duel was played only to narrow a threshold */
    struct verification_summary verification;
    const struct command_summary *commands; /* if those are its entries; a frame is then a run */

    enum duel_clock clock;
    size_t processes;
    struct calibration_times calibration;
    double drift; /* the share by which the machine may move a wide gap; NAN in older files */
    double frame_limit_ns;
    index_list cpus;
    bool spoiled;       /* other work distorted its times, so nothing may be concluded from them */
    bool repeats_input; /* and fresh input reverses its verdict, so the same holds */

    enum outcome outcome;
    const char *baseline, *winner;
    const char *recommended; /* a layout's variant; a conclusion */
    const char *advice;      /* that conclusion in words, which the file does not hold */
    text_list contenders, warnings;
    const struct cache_model *cache_model;
    bool analyzed_for_summary; /* and so only the entries that it shows */
    LIST_OF(struct entry_result) entries;
    const char *unknown;
};

struct results {
    struct arena arena;             /* owns all that is pointed to from here, */
    struct arena conclusions_arena; /* except for the conclusions */
    bool has_conclusions;

    const char *format;
    size_t version;
    bool complete;
    const char *started;
    struct plan_summary plan;
    struct machine_summary machine;
    struct build_summary build;
    text_list warnings;
    const struct probe_result *probe;
    struct profile_result *profile;
    double budget_ns;
    LIST_OF(struct duel_result) duels;
    LIST_OF(struct sweep) sweeps;
    LIST_OF(struct budget) budgets;
    LIST_OF(struct threshold) thresholds;
    const char *unknown;
};

void results_free(struct results *results);

/* Whether it has duels, and all are of whole programs. */
bool has_only_commands(const struct results *results);

/* Unless `seconds` is 0. */
void set_budget(struct results *results, double seconds);

/* To the seven digits that a file keeps, so that conclusions are the same once it is read back. */
double round_figure(double value);

/* An entry without figures, or a duel without entries. */
struct entry_result blank_entry(void);
struct duel_result blank_duel(void);

const char *status_name(enum status value);

const char *reason_to_print(const struct entry_result *entry);

/* These take NULL too. */
bool entry_is_ok(const struct entry_result *entry);
bool entry_was_timed(const struct entry_result *entry);
bool entry_was_analyzed(const struct entry_result *entry);
struct entry_result *entry_labelled(const struct duel_result *duel, const char *label);

/* In a duel that was not timed, the first entry that is ok. NULL if there is none. */
const struct entry_result *baseline_of(const struct duel_result *duel);

/* Whether nothing may be concluded from its times. */
bool is_inconclusive(const struct duel_result *duel);
/* Whether it has a time that conclusions may rest on. */
bool has_sound_time(const struct duel_result *duel, const struct entry_result *entry);

/* A recording counts as a scenario of its own. */
bool is_same_scenario(const struct duel_result *a, const struct duel_result *b);

double duel_size(const struct duel_result *duel);
size_t count_entries(const struct duel_result *duel, enum status status);
bool has_killed_entry(const struct duel_result *duel);
size_t count_timed_entries(const struct duel_result *duel);
/* The first so many processes timed every entry that is ok. */
size_t count_shared_processes(const struct duel_result *duel);

const number_list *times_by_clock(const struct process_samples *samples, enum duel_clock clock);
/* The samples by the duel's clock. */
const number_list *judged_times(const struct duel_result *duel,
                                const struct process_samples *samples);

/* NAN if the entry has no count, or no phase, of that name. */
double work_of(const struct entry_result *entry, const char *name);
double phase_ns_of(const struct entry_result *entry, const char *name);

/* Those of its entries, in order. */
text_list toolchains_in(const struct duel_result *duel, struct arena *arena);

/* --- Results as a reader sees them: the label of an unverified entry says so, and with it every
 * table, sentence and chart that names the entry. A results file keeps the plain labels. */

/* "NAME (unverified)" or the plain label. */
const char *marked_label(const struct entry_result *entry, struct arena *arena);

/* Copies that share all else with the original, and are not to be saved. The baseline is named
 * by its label too. */
struct duel_result marked_duel(const struct duel_result *duel, struct arena *arena);
/* It has no conclusions yet. Release it with results_free, before the original. */
struct results marked_results(const struct results *results);

/* The same in place, for results that are not saved again. Draw their conclusions afterwards. */
void mark_labels(struct results *results);

#endif
