#include "patterns/trial.h"

#include "base/digest.h"
#include "base/names.h"
#include "patterns/trace/recording.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { HEAP, CACHE };
enum { WARM, COLD };

static const char *const heap_modes[] = {
    [HEAP_FRESH] = "fresh", [HEAP_AGED] = "aged", [HEAP_SHUFFLED] = "shuffled", NULL};
static const char *const heap_modes_of_cases[] = {[HEAP_FRESH] = "fresh",
                                                  [HEAP_AGED] = "aged",
                                                  [HEAP_SHUFFLED] = "shuffled",
                                                  [HEAP_SYSTEM] = "system",
                                                  NULL};
static const char *const cache_states[] = {[WARM] = "warm", [COLD] = "cold", NULL};

static const struct parameter common_parameters[] = {
    [HEAP] = {"heap", "how scattered small allocations are", PARAMETER_CHOICE,
              .default_value = HEAP_AGED, .choices = heap_modes},
    [CACHE] = {"cache", "cold evicts a variant's memory before every timed frame", PARAMETER_CHOICE,
               .default_value = WARM, .choices = cache_states},
};

static const struct parameter heap_of_cases = {
    "heap", "the program's own allocator, or a private heap that places small allocations",
    PARAMETER_CHOICE, .default_value = HEAP_SYSTEM, .choices = heap_modes_of_cases};

const struct scenario recording_scenario = {.name = "trace",
                                            .summary = "the frames of a trace file"};

size_t parameter_count(const struct workload *workload) {
    return workload->parameter_count + COUNT_OF(common_parameters);
}

const struct parameter *parameter_at(const struct workload *workload, size_t index) {
    assert(index < parameter_count(workload));
    if (workload->variants_are_unconfined && index == workload->parameter_count + HEAP) {
        return &heap_of_cases;
    }
    return index < workload->parameter_count
               ? &workload->parameters[index]
               : &common_parameters[index - workload->parameter_count];
}

size_t parameter_index(const struct workload *workload, const char *name) {
    size_t index = 0;
    while (index < parameter_count(workload) &&
           !text_equal(parameter_at(workload, index)->name, name)) {
        index++;
    }
    return index;
}

static struct word parameter_format(const struct parameter *parameter, double value) {
    if (parameter->type == PARAMETER_CHOICE) {
        return word_from(parameter->choices[(size_t)value]);
    }
    return format_word(parameter->type == PARAMETER_INTEGER ? "%.0f" : "%.15g", value);
}

bool parameter_parse(const struct parameter *parameter, const char *text, double *value,
                     struct failure *failure) {
    if (parameter->type == PARAMETER_CHOICE) {
        struct choices choices = {0};
        for (size_t i = 0; parameter->choices[i]; i++) {
            choices_add(&choices, parameter->choices[i]);
        }
        struct word what = format_word("value of %s", parameter->name);
        size_t index = 0;
        bool chosen = choose(&choices, what.text, text, &index, failure);
        *value = (double)index;
        return chosen;
    }
    bool whole = parameter->type == PARAMETER_INTEGER;
    if (!(whole ? parse_count : parse_number)(text, value) || *value < parameter->least ||
        *value > parameter->most) {
        return FAIL(failure, "%s must be a %snumber from %s to %s, not '%.80s'", parameter->name,
                    whole ? "whole " : "", parameter_format(parameter, parameter->least).text,
                    parameter_format(parameter, parameter->most).text, text);
    }
    /* The value that is used is the one that is written down. */
    *value = strtod(parameter_format(parameter, *value).text, NULL);
    return true;
}

struct trial trial_make(const struct workload *workload, const struct scenario *scenario,
                        uint64_t seed, const struct recording *recording) {
    struct trial trial = {workload, scenario, recording ? recording->most_units : 0, seed,
                          .recording = recording};
    for (size_t i = 0; i < parameter_count(workload); i++) {
        const struct parameter *parameter = parameter_at(workload, i);
        trial.values[i] = text_equal(parameter->name, scenario->changed_parameter)
                              ? scenario->changed_default
                              : parameter->default_value;
    }
    return trial;
}

void trial_set(struct trial *trial, const char *name, double value) {
    if (text_equal(name, "n")) {
        trial->n = (size_t)value;
    } else {
        size_t index = parameter_index(trial->workload, name);
        assert(index < parameter_count(trial->workload));
        trial->values[index] = value;
    }
}

bool trial_uses(const struct trial *trial, size_t parameter) {
    const struct parameter *it = parameter_at(trial->workload, parameter);
    return !(trial->recording ? it->shapes_input : it->needs_recording) &&
           !(it->counts_threads && !trial->scenario->threaded);
}

size_t trial_threads(const struct trial *trial) {
    for (size_t i = 0; i < trial->workload->parameter_count; i++) {
        if (trial->workload->parameters[i].counts_threads && trial_uses(trial, i)) {
            return (size_t)trial->values[i];
        }
    }
    return 1;
}

size_t trial_item_bytes(const struct trial *trial) {
    struct memory_growth growth = trial->workload->growth;
    if (growth.factor > 0) {
        return (size_t)fmax(1, fmin(growth.factor * pow((double)trial->n, growth.exponent - 1),
                                    (double)UINT32_MAX));
    }
    double bytes = (double)trial->workload->item_bytes;
    for (size_t i = 0; i < trial->workload->parameter_count; i++) {
        const struct parameter *parameter = &trial->workload->parameters[i];
        bytes += (trial->values[i] - parameter->default_value) * (double)parameter->adds_item_bytes;
    }
    return (size_t)bytes;
}

size_t trial_scale(const struct trial *trial) {
    const size_t usual_item_bytes = 64;
    return trial->workload->cost_is_unknown
               ? size_max(trial->n, trial->n * trial_item_bytes(trial) / usual_item_bytes)
               : trial->n;
}

bool takes_size(const struct workload *workload, size_t n) {
    return nearest_size(workload, n) == n;
}

size_t nearest_size(const struct workload *workload, size_t n) {
    struct size_range range = workload->sizes;
    size_t multiple = size_max(range.multiple, 1);
    size_t nearest =
        size_max((n + multiple / 2) / multiple * multiple, round_up(range.least, multiple));
    return range.most ? size_min(nearest, range.most / multiple * multiple) : nearest;
}

enum heap_mode trial_heap(const struct trial *trial) {
    return (enum heap_mode)trial->values[trial->workload->parameter_count + HEAP];
}

bool trial_is_cold(const struct trial *trial) {
    return trial->values[trial->workload->parameter_count + CACHE] == COLD;
}

size_t trial_harness_bytes(const struct trial *trial, size_t runs) {
    const struct workload *workload = trial->workload;
    size_t shared = workload->harness_bytes *
                    size_max(trial_item_bytes(trial), workload->item_bytes) / workload->item_bytes;
    return trial->n * (shared + runs * workload->run_bytes);
}

size_t trial_cycle(const struct trial *trial) {
    return trial->recording ? trial->recording->frame_count : size_max(1, trial->scenario->cycle);
}

double trial_items_per_frame(const struct trial *trial) {
    return trial->recording
               ? (double)trial->recording->row_count / (double)trial->recording->frame_count
               : (double)trial->n;
}

uint64_t trial_family(const struct trial *trial) {
    uint64_t digest =
        digest_text(digest_text(trial->seed, trial->workload->name), trial->scenario->name);
    digest = digest_word(digest, trial->recording ? trial->recording->digest : 0);
    return digest_bytes(digest, trial->values, sizeof trial->values);
}

uint64_t trial_digest(const struct trial *trial) {
    return digest_word(trial_family(trial), trial->n);
}

void trial_append_selectors(const struct trial *trial, const char *trace, char *text, size_t size) {
    text_append(text, size, " %s", trial->workload->name);
    if (trial->recording) {
        text_append(text, size, " --trace");
        text_append_argument(text, size, trace);
        struct format_arguments format = format_arguments_of(trial->recording);
        for (size_t i = 0; i < format.count; i++) {
            text_append_argument(text, size, format.words[i]);
        }
    } else {
        text_append(text, size, " --scenario %s --n %zu", trial->scenario->name, trial->n);
    }
    struct trial defaults = trial_make(trial->workload, trial->scenario, 0, NULL);
    for (size_t i = 0; i < parameter_count(trial->workload); i++) {
        const struct parameter *parameter = parameter_at(trial->workload, i);
        if (trial->values[i] != defaults.values[i]) {
            text_append(text, size, " --set %s=%s", parameter->name,
                        parameter_format(parameter, trial->values[i]).text);
        }
    }
    text_append(text, size, " --seed %" PRIu64, trial->seed);
}
