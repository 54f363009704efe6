#include "profile/comparison.h"

#include "present/terminal.h"
#include "profile/words.h"
#include "results/merge.h"

#include <math.h>

#define LEAST_LISTED_CHANGE 0.01
/* Of all the misses at that level. A smaller change in a part is of no account. */
#define LEAST_PART 0.005
#define FEW_MISSES 4.0
/* The misses from sharing differ from run to run, so only a large change counts. */
#define LEAST_SHARING_FACTOR 4.0
#define LEAST_SHARING_MISSES 32.0

struct comparing {
    const struct profile_result *old, *fresh;
    struct gates gates;
    struct comparison_totals totals;
    size_t changes;
};

struct compared_part {
    const char *kind, *name;
    const struct traffic *old, *fresh;
    bool is_gated;
};

static void start_line(const struct compared_part *part) {
    struct sentence words = {{0}};
    SAY(&words, "%s %s", part->kind, part->name);
    text_make_printable(words.text);
    printf("  %s: ", words.text);
}

/* Such misses are costly, and may be too few to show among the others. True for a regression. */
static bool compare_sharing(struct comparing *comparing, const struct compared_part *part) {
    double old = fmax(part->old->coherence_misses, 0),
           fresh = fmax(part->fresh->coherence_misses, 0);
    if (fmax(old, fresh) < fmax(LEAST_SHARING_MISSES, LEAST_SHARING_FACTOR * fmin(old, fresh))) {
        return false;
    }
    bool fails = part->is_gated && isfinite(comparing->gates.miss_ratio) &&
                 fresh > old * comparing->gates.miss_ratio;
    start_line(part);
    printf("misses from sharing between threads went from %s to %s%s\n", format_amount(old).text,
           format_amount(fresh).text, fails ? "  REGRESSION" : "");
    comparing->changes++;
    return fails;
}

static void compare_part(struct comparing *comparing, struct compared_part part) {
    bool is_regression = compare_sharing(comparing, &part);
    for (size_t i = 0; i < comparing->old->levels.count; i++) {
        double old = count_at(&part.old->misses, i), fresh = count_at(&part.fresh->misses, i);
        double all = count_at(&comparing->old->traffic.misses, i);
        bool is_whole = part.old == &comparing->old->traffic;
        bool matters = fabs(fresh - old) > fmax(FEW_MISSES, is_whole ? 0 : LEAST_PART * all);
        bool fails = part.is_gated && matters && isfinite(comparing->gates.miss_ratio) &&
                     fresh > old * comparing->gates.miss_ratio;
        if (fails || (matters && fabs(fresh - old) > LEAST_LISTED_CHANGE * old)) {
            start_line(&part);
            printf("%s misses went from %s to %s%s%s\n", level_name(comparing->old, i).text,
                   format_amount(old).text, format_amount(fresh).text,
                   old > 0 ? format_word(" (%+.0f%%)", 100 * (fresh / old - 1)).text : "",
                   fails ? "  REGRESSION" : "");
            comparing->changes++;
        }
        is_regression |= fails;
    }
    comparing->totals.regressions += is_regression;
}

static uint64_t name_key(const struct code_row *row) {
    return digest_text(0, text_or(row->name, ""));
}

static uint64_t place_key(const struct code_row *row) {
    return digest_text(name_key(row), path_basename(text_or(row->file, "")));
}

static struct hash_map index_rows(const code_row_list *rows) {
    struct hash_map index = {0};
    for (size_t i = rows->count; i-- > 0;) {
        map_put(&index, name_key(&rows->items[i]), &rows->items[i]);
        map_put(&index, place_key(&rows->items[i]), &rows->items[i]);
    }
    return index;
}

/* In the same file if there is one, since static functions may share a name. */
static const struct code_row *counterpart(const struct hash_map *rows, const struct code_row *row) {
    const struct code_row *in_same_file = map_find(rows, place_key(row));
    return in_same_file ? in_same_file : map_find(rows, name_key(row));
}

static void compare_rows(struct comparing *comparing, const char *kind, const code_row_list *old,
                         const code_row_list *fresh) {
    static const struct traffic none;
    bool are_zones = old == &comparing->old->zones;
    struct hash_map old_rows = index_rows(old), fresh_rows = index_rows(fresh);
    FOR_EACH(row, *old) {
        const struct code_row *other = counterpart(&fresh_rows, row);
        struct compared_part part = {kind, row->name, &row->traffic,
                                     other ? &other->traffic : &none, are_zones};
        if (row->name && !other && are_zones) {
            start_line(&part);
            printf("only in OLD%s\n", comparing->gates.vanished ? "  REGRESSION" : "");
            comparing->totals.regressions += comparing->gates.vanished;
            comparing->changes++;
        } else if (row->name) {
            compare_part(comparing, part);
        }
    }
    FOR_EACH(row, *fresh) {
        if (row->name && !counterpart(&old_rows, row)) {
            compare_part(comparing, (struct compared_part){kind, row->name, &none, &row->traffic});
        }
    }
    map_free(&old_rows);
    map_free(&fresh_rows);
}

struct comparison_totals print_profile_comparison(const struct profile_result *old,
                                                  const struct profile_result *fresh,
                                                  struct gates gates) {
    struct comparing comparing = {old, fresh, gates};
    if (!old || !fresh) {
        printf("Only %s is a profile.\n", old ? "OLD" : "NEW");
        return (struct comparison_totals){.regressions = old && gates.vanished};
    }
    if (!old->cache_model || !fresh->cache_model ||
        !have_same_caches(old->cache_model, fresh->cache_model)) {
        print_warning("the profiles simulated different caches, so they are not compared. Give "
                      "both the same --caches");
        return (struct comparison_totals){.other_model = 1};
    }
    if ((old->frames == 0) != (fresh->frames == 0)) {
        print_warning("one profile is of a frame and the other of a whole run, so they are not "
                      "compared");
        return (struct comparison_totals){0};
    }
    compare_part(&comparing, (struct compared_part){"the whole", "program", &old->traffic,
                                                    &fresh->traffic, true});
    compare_rows(&comparing, "zone", &old->zones, &fresh->zones);
    compare_rows(&comparing, "function", &old->functions, &fresh->functions);
    puts(comparing.changes ? "\nAll misses are simulated."
                           : "\nThe simulated misses are the same, to within 1%.");
    puts("A change in a zone or function is left out if it is under 0.5% of the program's misses.");
    fflush(stdout);
    if (old->frames != fresh->frames || old->first_frame != fresh->first_frame) {
        print_warning("the profiles are of different frames");
    }
    if (old->threads > 1 || fresh->threads > 1) {
        print_warning("with several threads, the misses differ from run to run");
    }
    /* A program that died early has fewer misses, and must not pass for that. */
    if (fresh->signal || fresh->exit_status != old->exit_status) {
        bool is_gated = gates.vanished || isfinite(gates.miss_ratio);
        bool fails = is_gated && (fresh->signal ? !old->signal : fresh->exit_status > 0);
        printf("In NEW, the program %s.%s\n", describe_ending(fresh).text,
               fails ? "  REGRESSION" : "");
        comparing.totals.regressions += fails;
    }
    comparing.totals.simulated = 1;
    return comparing.totals;
}
