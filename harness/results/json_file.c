#include "results/json_file.h"

#include "common/text.h"
#include "input/text_stream.h"
#include "platform/xz_stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct json_source {
    struct text_stream text;
    struct failure failure;
    char first; /* of the text, after any blanks */
};

static size_t read_text(void *bytes, size_t size, void *context) {
    struct json_source *source = context;
    size_t count = text_stream_read(&source->text, bytes, size, &source->failure);
    for (const char *byte = bytes;
         count != SIZE_MAX && !source->first && byte < (char *)bytes + count; byte++) {
        source->first = (char)(strchr(" \t\r\n", *byte) ? '\0' : *byte);
    }
    return count;
}

static void explain(const struct json_source *source, const json_error_t *error, const char *path,
                    struct failure *failure) {
    if (source->text.error == EBADMSG) {
        describe_failure(failure, "cannot read %s: its xz data is damaged or cut short", path);
    } else if (source->text.error == EFBIG) {
        describe_failure(failure, "cannot read %s: it unpacks to over %s", path,
                         format_bytes(MOST_UNPACKED_BYTES).text);
    } else if (*source->failure.message) {
        describe_failure(failure, "cannot read %s: %s", path, source->failure.message);
    } else if (source->first != '{') {
        describe_failure(failure, "%s is not a cacheduel results file: it is %s", path,
                         !source->first         ? "empty"
                         : source->first == '<' ? "a web page or XML"
                                                : "not the JSON that `run -o` writes");
    } else if (json_error_code(error) == json_error_invalid_utf8) {
        describe_failure(
            failure,
            "%s was saved in an encoding other than UTF-8, as line %d shows; save it as UTF-8",
            path, error->line);
    } else {
        describe_failure(failure,
                         "%s is not a cacheduel results file, or is cut short: line %d: %s", path,
                         error->line, error->text);
    }
}

static json_t *parse_stream(FILE *stream, const char *path, struct failure *failure) {
    struct json_source *source = must_allocate(1, sizeof *source);
    source->text.stream = stream;
    json_error_t error;
    json_t *json = json_load_callback(read_text, source, 0, &error);
    /* Jansson takes a failed read for the end, and xz has its checksum there. */
    if (!json || *source->failure.message) {
        explain(source, &error, path, failure);
        json_decref(json);
        json = NULL;
    }
    free(source);
    return json;
}

json_t *json_file_parse(const char *path, struct failure *failure) {
    FILE *file = text_equal(path, "-") ? stdin : fopen(path, "rb");
    if (!file) {
        describe_failure(failure, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    FILE *stream = looks_like_xz(file) ? xz_stream_open(file) : file;
    json_t *json = parse_stream(stream, file == stdin ? "standard input" : path, failure);
    if (stream != file) {
        fclose(stream);
    }
    if (file != stdin) {
        fclose(file);
    }
    return json;
}

bool json_file_is_packed(const char *path) {
    FILE *file = fopen(path, "rb");
    bool packed = file && looks_like_xz(file);
    if (file) {
        fclose(file);
    }
    return packed;
}
