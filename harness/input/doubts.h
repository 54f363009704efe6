/* Signs, in the data, that a recording was misread. */
#ifndef HARNESS_INPUT_DOUBTS_H
#define HARNESS_INPUT_DOUBTS_H

#include "input/recording.h"
#include "input/recording_table.h"

/* The table's rows are in the order of the file, and have the recording's frames and units. */
struct recording_doubts find_doubts(const struct recording *recording,
                                    const struct recording_table *table);

#endif
