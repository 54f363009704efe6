/* One measuring process: fresh instances of all the entries that are still racing, sampled in turn
 * on one core. Trusted variants share one or two workers, and any other entry has a worker to
 * itself. */
#ifndef HARNESS_RACE_MEASURE_PROCESS_RUN_H
#define HARNESS_RACE_MEASURE_PROCESS_RUN_H

#include "race/measure/timing_worker.h"

/* `variants` are those of its entries. It fills in the schedules that the request lacks. The reply
 * is valid if the reason is REASON_NONE. Release it with free either way. After the last process,
 * call wait_for_dismissed_children. */
struct measure_reply *run_measuring_process(struct measure_request *request,
                                            const struct trial *trial,
                                            const struct variant_list *variants,
                                            struct reason *reason);

#endif
