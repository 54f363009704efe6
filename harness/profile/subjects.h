/* The functions, lines and types of a profile, as the subjects of its rows and findings. What has
 * no name is no subject. */
#ifndef HARNESS_PROFILE_SUBJECTS_H
#define HARNESS_PROFILE_SUBJECTS_H

#include "present/page.h"
#include "results/profile_results.h"

static inline struct subject function_subject(const char *name, const char *file) {
    return (struct subject){name ? SUBJECT_FUNCTION : SUBJECT_NONE, name, file};
}

static inline struct subject line_subject(const char *file, size_t line) {
    return (struct subject){file && line ? SUBJECT_LINE : SUBJECT_NONE, NULL, file, line};
}

static inline struct subject type_subject(const char *name) {
    return (struct subject){name ? SUBJECT_TYPE : SUBJECT_NONE, name};
}

static inline bool is_same_subject(const struct subject *a, const struct subject *b) {
    return a->kind == b->kind && a->line == b->line && !text_differs(a->name, b->name) &&
           !text_differs(a->file, b->file);
}

/* In `file`, unless that is NULL. It has no line if the profile has none of that function. */
static inline struct source_line costliest_line_of(const struct profile_result *profile,
                                                   const char *function, const char *file) {
    FOR_EACH(line, profile->lines) {
        if (text_equal(line->name, function) && (!file || text_equal(line->file, file))) {
            return (struct source_line){function, line->file, line->line};
        }
    }
    return (struct source_line){function, file};
}

#endif
