/* Makes a recording of a file: its rows in order, each once. */
#ifndef HARNESS_PATTERNS_TRACE_RECORDING_READER_H
#define HARNESS_PATTERNS_TRACE_RECORDING_READER_H

#include "patterns/trace/recording.h"

/* The path "-" is standard input. Call recording_free either way. */
bool recording_load(struct recording *recording, const char *path, struct recording_format format,
                    struct failure *failure);
/* Into a recording that is zero but for its name and format. */
bool recording_read(struct recording *recording, FILE *stream, struct failure *failure);

#endif
