/* Optional marks for `cacheduel profile`, in C and C++. They compile to nothing unless the compiler
 * is `cacheduel cc` or `cacheduel c++`. This header needs no other of ours, so you can copy it.
 *
 *     CD_WATCH(enemies, count);   // says that the block holds `count` of what `enemies` points to
 *     while (running) {
 *         { CD_ZONE("physics"); collide(); }   // names the rest of the enclosing block
 *         CD_FRAME();                          // ends a frame
 *     }
 */
#ifndef CACHEDUEL_PROFILE_H
#define CACHEDUEL_PROFILE_H

#ifdef CD_PROFILING

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
void cd_profile_frame(void);
unsigned cd_profile_begin_zone(const char *name);
void cd_profile_end_zone(const unsigned *token);
void cd_profile_watch(const volatile void *items, size_t count, const void *typed_pointer);
#ifdef __cplusplus
}
#endif

#define CD_FRAME() cd_profile_frame()

#define CD_ZONE(name) CD_NUMBERED_ZONE(name, __COUNTER__)
#define CD_NUMBERED_ZONE(name, number) CD_DECLARE_ZONE(name, number)
#define CD_DECLARE_ZONE(name, number)                                                              \
    __attribute__((cleanup(cd_profile_end_zone), unused)) const unsigned cd_zone_##number =        \
        cd_profile_begin_zone(name)

/* The profiler finds the type in the debug information of the variable. */
#define CD_WATCH(pointer, count)                                                                   \
    do {                                                                                           \
        __attribute__((used)) static __typeof__((pointer) + 0) const cd_watched = {0};             \
        cd_profile_watch((pointer), (size_t)(count), &cd_watched);                                 \
    } while (0)

#else

#define CD_FRAME() ((void)0)
#define CD_ZONE(name) ((void)sizeof(name))
#define CD_WATCH(pointer, count) ((void)sizeof(*(pointer)), (void)sizeof((count) + 0))

#endif

#endif
