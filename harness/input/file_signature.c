#include "input/file_signature.h"

#include "common/storage.h"

#include <string.h>

#define SIGNATURE(offset, bytes) offset, bytes, sizeof(bytes) - 1
#define PACKED_BY(program) "it is compressed with " program "; unpack it with `" program " -dk`"

static const struct {
    size_t offset;
    const char *bytes;
    size_t length;
    const char *description;
} formats[] = {
    {SIGNATURE(0, "\x1f\x8b"), PACKED_BY("gzip")},
    {SIGNATURE(4, "1AY&SY"), PACKED_BY("bzip2")},
    {SIGNATURE(0, "\x28\xb5\x2f\xfd"), PACKED_BY("zstd")},
    {SIGNATURE(0, "\xfd"
                  "7zXZ"),
     PACKED_BY("xz")},
    {SIGNATURE(0, "PK\3\4"),
     "it is a zip archive or a workbook; unpack it, or save the sheet as CSV"},
    {SIGNATURE(0, "7z\xbc\xaf"), "it is a 7-Zip archive; unpack it"},
    {SIGNATURE(257, "ustar\0"), "it is a tar archive; unpack it with `tar xf`"},
    {SIGNATURE(257, "ustar  \0"), "it is a tar archive; unpack it with `tar xf`"},
    {SIGNATURE(0, "\xd0\xcf\x11\xe0"), "it is a workbook; save the sheet as CSV"},
    {SIGNATURE(0, "PAR1\x15"), "it is a Parquet file; save it as CSV"},
    {SIGNATURE(0, "\xff\xfe\0\0"), "it is in UTF-32; save it as UTF-8"},
    {SIGNATURE(0, "\0\0\xfe\xff"), "it is in UTF-32; save it as UTF-8"},
    {SIGNATURE(0, "{\\rtf"), "it is rich text; save it as plain text"},
    {SIGNATURE(0, "version https://git-lfs"),
     "it is a Git LFS pointer; fetch the file with `git lfs pull`"},
};

const char *describe_other_format(const char *start, size_t size) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (size >= formats[i].offset + formats[i].length &&
            memcmp(start + formats[i].offset, formats[i].bytes, formats[i].length) == 0) {
            return formats[i].description;
        }
    }
    return NULL;
}
