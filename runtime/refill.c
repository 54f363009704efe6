/* cd_refill, which traced code may call between any two instructions. So it keeps every register.
 */
#include "saved_registers.h"
#include "tracing.h"

volatile uint8_t cd_is_tracing;

KEEPING_REGISTERS(REFILL_SYMBOL, "cd_renew_buffer");

#ifdef __aarch64__

#include <sys/auxv.h>

__attribute__((used, visibility("hidden"))) uint8_t cd_has_sve;

AT_START(cd_look_for_sve) {
    cd_has_sve = (getauxval(AT_HWCAP) & HWCAP_SVE) != 0;
}

#else

#include <cpuid.h>

__attribute__((used, visibility("hidden"))) uint8_t cd_has_xsave;

AT_START(cd_look_for_xsave) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    cd_has_xsave = __get_cpuid(1, &a, &b, &c, &d) && c & bit_OSXSAVE;
}

#endif
