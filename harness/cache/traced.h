/* Comes before every file of a traced module, and routes to the hooks what the compiler's
 * instrumentation leaves out. It includes nothing, so that the file can still set feature macros.
 */
#ifndef HARNESS_CACHE_TRACED_H
#define HARNESS_CACHE_TRACED_H

#ifdef __cplusplus
extern "C"
#endif
    void
    cacheduel_prefetch(const volatile void *address, ...);

// NOLINTNEXTLINE(bugprone-reserved-identifier): it stands in for the compiler's own
#define __builtin_prefetch(...) cacheduel_prefetch(__VA_ARGS__)

#endif
