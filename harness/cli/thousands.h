/* A number that was typed with separators for thousands, which the command line reads otherwise. */
#ifndef HARNESS_CLI_THOUSANDS_H
#define HARNESS_CLI_THOUSANDS_H

#include "common/message.h"

/* The warning for a value of --n or --set, such as 1,500 or n=10.000. Empty if there is no doubt.
 */
struct message doubt_thousands(const char *flag, const char *value);

#endif
