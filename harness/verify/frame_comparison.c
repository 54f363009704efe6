#include "verify/frame_comparison.h"

#include <math.h>

bool note_error(struct frame_comparison *comparison, double error) {
    struct frame_difference *difference = &comparison->difference;
    bool is_notable = error > comparison->comparer->notable_error;
    bool is_first = !*difference->first.message || (is_notable && !difference->is_notable);
    difference->error = fmax(difference->error, error);
    difference->is_notable |= is_notable;
    return is_first;
}

struct frame_difference compare_frames(struct comparer *comparer,
                                       struct observer observers[SIDES]) {
    struct frame_comparison comparison = {comparer, observers};
    compare_all_records(&comparison);
    compare_all_answers(&comparison);
    return comparison.difference;
}
