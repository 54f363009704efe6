/* The tables for the records of conclusions.h. */
#include "results/format_tables.h"

// NOLINTBEGIN(bugprone-macro-parentheses): it takes a name
#define SERIES_FIELDS(record)                                                                      \
    RENAMED(record, "pattern", series.pattern, text),                                              \
        RENAMED(record, "scenario", series.scenario, text),                                        \
        RENAMED(record, "parameter", series.parameter, text),                                      \
        RENAMED(record, "fixed", series.fixed, MAP(setting_value_type)),                           \
        RENAMED(record, "duels", series.duels, LIST(integer))
// NOLINTEND(bugprone-macro-parentheses)

static const struct field range_fields[] = {
    FIELD(range, values, LIST(setting_value_type)),
    FIELD(range, winner, text),
    FIELD(range, contenders, LIST(text)),
    FIELD(range, tie, flag),
    FIELD(range, spoiled, flag),
};
static const struct type range = {RECORD(range, range_fields)};

static const struct field crossover_fields[] = {
    FIELD(crossover, from, LIST(text)),
    FIELD(crossover, to, LIST(text)),
    FIELD(crossover, low, setting_value_type),
    FIELD(crossover, high, setting_value_type),
    FIELD(crossover, unresolved, LIST(setting_value_type)),
    FIELD(crossover, not_timed, LIST(text)),
};
static const struct type crossover = {RECORD(crossover, crossover_fields)};

static const struct field sweep_fields[] = {
    SERIES_FIELDS(sweep),
    FIELD(sweep, ranges, LIST(range)),
    FIELD(sweep, crossovers, LIST(crossover)),
    FIELD(sweep, baseline_crossovers, LIST(crossover)),
};
const struct type sweep_type = {RECORD(sweep, sweep_fields)};

static const struct field threshold_fields[] = {
    SERIES_FIELDS(threshold),
    FIELD(threshold, pays, figure),
    FIELD(threshold, stops, figure),
};
const struct type threshold_type = {RECORD(threshold, threshold_fields)};

static const struct field capacity_fields[] = {
    FIELD(capacity, fits, count),
    FIELD(capacity, exceeds, count),
    FIELD(capacity, estimate, count),
};
static const struct type capacity = {RECORD(capacity, capacity_fields)};

static const struct field entry_capacity_fields[] = {
    FIELD(entry_capacity, label, text),
    FIELD(entry_capacity, typical, capacity),
    FIELD(entry_capacity, p99, capacity),
};
static const struct type entry_capacity = {RECORD(entry_capacity, entry_capacity_fields)};

static const struct field budget_fields[] = {
    SERIES_FIELDS(budget),
    FIELD(budget, entries, LIST(entry_capacity)),
};
const struct type budget_type = {RECORD(budget, budget_fields)};
