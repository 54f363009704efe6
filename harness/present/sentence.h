/* Lists, settings and figures, as every page words them. */
#ifndef HARNESS_PRESENT_SENTENCE_H
#define HARNESS_PRESENT_SENTENCE_H

#include "results/results.h"

/* Formats a text, makes it printable, and appends it to a text_list. */
#define ADD_TEXT(arena, list, ...)                                                                 \
    (*LIST_APPEND(arena, list) = arena_text(arena, arena_format(arena, __VA_ARGS__)))

/* With `last_separator` before the last item, and commas between the others. */
void say_list(struct sentence *sentence, const text_list *items, const char *last_separator);

/* "n=1,000, heap=aged" */
void say_settings(struct sentence *sentence, const setting_list *settings);

/* As format_setting, but a size has thousands separators. */
struct word format_value_of(const char *parameter, struct setting_value value);

/* To two digits or more: 1.04×, 3.9×, 45×, 1,200× */
struct word format_factor(double factor);
/* 410 µs */
struct word format_time(double ns);

struct word figure_or_dash(double value);
struct word percent_or_dash(double share);

#endif
