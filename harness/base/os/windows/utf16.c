#include "base/os/utf16.h"

#include "base/os/windows/win32.h"

#include <stdlib.h>

bool utf16_to_utf8(struct utf16_conversion *conversion, struct failure *failure) {
    (void)failure;
    const size_t most_bytes_for_a_unit = 3;
    size_t count = size_min(conversion->from_bytes / sizeof(WCHAR),
                            conversion->to_bytes / most_bytes_for_a_unit);
    WCHAR *units = must_copy(conversion->from, count, sizeof *units);
    for (size_t i = 0; i < count && !conversion->little_endian; i++) {
        units[i] = __builtin_bswap16(units[i]);
    }
    count -= count > 0 && IS_HIGH_SURROGATE(units[count - 1]);
    size_t bytes =
        (size_t)WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, units, (int)count,
                                    conversion->to, (int)conversion->to_bytes, NULL, NULL);
    free(units);
    size_t taken = bytes > 0 ? count * sizeof *units : 0;
    conversion->from += taken;
    conversion->from_bytes -= taken;
    conversion->to += bytes;
    conversion->to_bytes -= bytes;
    return true;
}
