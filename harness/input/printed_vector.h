/* A vector as engines print it: (1.0, 2.0, 3.0), Vector3(1, 2, 3), float3(1f, 2f, 3f), [1 2 3],
 * X=1.0 Y=2.0 Z=3.0 and the like. It needs brackets around it, or a label on each component. */
#ifndef HARNESS_INPUT_PRINTED_VECTOR_H
#define HARNESS_INPUT_PRINTED_VECTOR_H

#include "input/cell.h"

#define VECTOR_AXES "xyzw"
enum { COMPONENT_LIMIT = sizeof VECTOR_AXES - 1 };

struct printed_vector {
    struct cell components[COMPONENT_LIMIT];
    size_t count; /* at least 2 */
};

/* Returns what follows the vector at the start of `text`, or NULL if there is none. */
const char *printed_vector_parse(struct printed_vector *vector, const char *text);

#endif
