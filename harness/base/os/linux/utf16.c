#include "base/os/utf16.h"

#include <iconv.h>
#include <stdint.h>

bool utf16_to_utf8(struct utf16_conversion *conversion, struct failure *failure) {
    iconv_t converter = iconv_open("UTF-8", conversion->little_endian ? "UTF-16LE" : "UTF-16BE");
    if ((intptr_t)converter == -1) {
        return FAIL(failure, "this system cannot read UTF-16; save it as UTF-8");
    }
    iconv(converter, &conversion->from, &conversion->from_bytes, &conversion->to,
          &conversion->to_bytes);
    iconv_close(converter);
    return true;
}
