#include "base/os/windows/timing.h"
#include "tracing.h"

/* TlsAlloc gives the lowest free slot, so it takes all up to the wanted ones, and gives the others
 * back. The first module to do so leaves an event behind, by which later ones know. */
bool cd_reserve_thread_block(void) {
    char name[] = "Local\\cacheduel-slots-........";
    DWORD id = GetCurrentProcessId();
    for (char *digit = name + sizeof name - 2; *digit == '.'; digit--, id /= 16) {
        *digit = (char)('a' + id % 16);
    }
    if (OpenEventA(SYNCHRONIZE, FALSE, name)) {
        return true;
    }
    const uint64_t wanted = ((UINT64_C(1) << TLS_SLOTS) - 1) << FIRST_TLS_SLOT;
    uint64_t taken = 0;
    DWORD slot = 0;
    while ((slot = TlsAlloc()) < TLS_MINIMUM_AVAILABLE) {
        taken |= UINT64_C(1) << slot;
    }
    TlsFree(slot);
    bool has_all = (taken & wanted) == wanted;
    for (slot = 0; slot < TLS_MINIMUM_AVAILABLE; slot++) {
        if (taken >> slot & 1 && !(has_all && slot >= FIRST_TLS_SLOT)) {
            TlsFree(slot);
        }
    }
    return has_all && CreateEventA(NULL, FALSE, FALSE, name);
}
