#include "present/sentence.h"

#include <math.h>

void say_list(struct sentence *sentence, const text_list *items, const char *last_separator) {
    for (size_t i = 0; i < items->count; i++) {
        const char *separator = i + 1 == items->count ? last_separator : ", ";
        SAY(sentence, "%s%s", i ? separator : "", items->items[i]);
    }
}

void say_settings(struct sentence *sentence, const setting_list *settings) {
    FOR_EACH(setting, *settings) {
        SAY(sentence, "%s%s=%s", setting == settings->items ? "" : ", ", setting->name,
            format_value_of(setting->name, setting->value).text);
    }
}

struct word format_value_of(const char *parameter, struct setting_value value) {
    return text_equal(parameter, "n") ? format_count(value.number) : format_setting(value);
}

struct word format_factor(double factor) {
    return factor >= 9.95 ? format_word("%s×", format_count(round(factor)).text)
                          : format_word("%.*f×", factor < 1.095 ? 2 : 1, factor);
}

struct word format_time(double ns) {
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    size_t unit = 0;
    for (; ns >= 999.5 && unit < 3; unit++) {
        ns /= 1000;
    }
    return format_word("%s %s", format_figure(ns).text, units[unit]);
}

struct word figure_or_dash(double value) {
    return isnan(value) ? word_from("-") : format_figure(value);
}

struct word percent_or_dash(double share) {
    return isfinite(share) ? format_word("%.0f%%", 100 * share) : word_from("-");
}
