/* A profile in sentences. */
#ifndef HARNESS_PROFILE_WORDS_H
#define HARNESS_PROFILE_WORDS_H

#include "present/sentence.h"
#include "results/profile_results.h"
#include "results/struct_results.h"

/* 0.25, 12, 12,346 */
struct word format_amount(double count);
/* <1%, 12% */
struct word format_share(double share);
struct word level_name(const struct profile_result *profile, size_t level);

/* "TLB misses" */
struct word name_misses(const struct profile_result *profile, enum miss_kind kind);

struct sentence describe_profile_totals(const struct profile_result *profile);
/* "exited with status 3" */
struct sentence describe_ending(const struct profile_result *profile);
/* Without a full stop. It is empty unless the program crashed or failed. */
struct sentence describe_mishap(const struct profile_result *profile);

/* Whether any of the rows has a measured share of the time. */
bool has_time_shares(const code_row_list *rows);
/* What the columns mean. */
struct sentence explain_profile_columns(const struct profile_result *profile);

/* With its file, if the profile has another function of that name. */
struct sentence name_function(const struct profile_result *profile, const char *name,
                              const char *file);
/* "0", "2 (audio)" */
struct word name_thread(const struct profile_result *profile, size_t thread);

struct sentence describe_sharing(const struct sharing_row *sharing,
                                 const struct profile_result *profile);
/* "Stats.hits", "counters" */
struct sentence name_shared_data(const struct shared_access *access);

/* What has no type, and what was not traced. */
text_list describe_coverage(const struct profile_result *profile, struct arena *arena);

/* For its picture, in which a field's heat comes from its accesses. */
struct struct_result struct_of_type(const struct type_row *type,
                                    const struct profile_result *profile, struct arena *arena);

#endif
