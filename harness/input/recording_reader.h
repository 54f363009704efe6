/* Makes a recording of a file: its rows in order, each once, and what is doubtful about them. */
#ifndef HARNESS_INPUT_RECORDING_READER_H
#define HARNESS_INPUT_RECORDING_READER_H

#include "input/recording.h"

/* The path "-" is standard input. Call recording_free either way. */
bool recording_load(struct recording *recording, const char *path, const char *columns,
                    struct failure *failure);
/* Into a recording that is zero but for its name and columns. */
bool recording_read(struct recording *recording, FILE *stream, struct failure *failure);

#endif
