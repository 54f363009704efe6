#include "results/writer.h"

#include "base/text.h"
#include "base/xz_stream.h"
#include "results/encoder.h"

#include <assert.h>
#include <string.h>

static int append_text(const char *text, size_t size, void *buffer) {
    memcpy(buffer_append(buffer, size), text, size);
    return 0;
}

/* Takes over `json`. */
static void append_json(struct buffer *text, json_t *json) {
    if (json_dump_callback(json, append_text, text, JSON_COMPACT | JSON_REAL_PRECISION(15)) != 0) {
        out_of_memory();
    }
    json_decref(json);
}

static struct buffer text_of(const struct results *results) {
    struct buffer text = {0};
    append_json(&text, encode(&results_type, results));
    append_text("\n", 1, &text);
    return text;
}

bool check_results_name(const char *path, struct failure *failure) {
    if (path_ends_in(path, ".gz .tgz .bz2 .zst .lz4 .lzma .zip .7z .tar")) {
        return FAIL(
            failure,
            "cannot write %s: results are compressed only with xz; end the name in .json.xz", path);
    }
    return !path_ends_in(path, ".csv .tsv .xlsx .md .html .png .svg .pdf") ||
           FAIL(failure,
                "cannot write %s: results are JSON; end the name in .json. `cacheduel export` and "
                "`cacheduel report` turn such a file into tables and charts",
                path);
}

static void append_content(struct buffer *content, const char *path, const char *text,
                           size_t size) {
    if (path_ends_in(path, ".xz")) {
        xz_append(content, text, size);
    } else {
        append_text(text, size, content);
    }
}

bool results_save(const struct results *results, const char *path, struct failure *failure) {
    struct buffer text = text_of(results);
    struct buffer content = {0};
    append_content(&content, path, text.data, text.used);
    bool saved = file_replace(path, content.data, content.used, failure);
    buffer_free(&content);
    buffer_free(&text);
    return saved;
}

bool results_print(const struct results *results, FILE *stream) {
    struct buffer text = text_of(results);
    bool printed = fwrite(text.data, 1, text.used, stream) == text.used && fflush(stream) == 0;
    buffer_free(&text);
    return printed;
}

#define ENDING "]}\n"

/* All but the ending of a file whose last field is an empty list of duels. */
static void append_head(struct buffer *text, const struct results *results) {
    struct results head = *results;
    head.duels.count = head.sweeps.count = head.budgets.count = head.thresholds.count = 0;
    json_t *json = encode(&results_type, &head);
    json_object_del(json, "duels");
    set_member(json, "duels", json_array());
    append_json(text, json);
    text->used -= strlen("]}");
}

bool results_append(struct results_appender *appender, const struct results *results,
                    const char *path, struct failure *failure) {
    assert(appender->duels < results->duels.count);
    struct buffer *content = &appender->content;
    struct buffer text = {0};
    if (content->used == 0) {
        append_head(&text, results);
    }
    for (; appender->duels < results->duels.count; appender->duels++) {
        append_text(",", appender->duels > 0, &text);
        append_json(&text, encode(&duel_type, &results->duels.items[appender->duels]));
    }
    append_content(content, path, text.data, text.used);
    buffer_free(&text);
    size_t lasting = content->used;
    append_content(content, path, ENDING, strlen(ENDING));
    bool saved = growing_file_update(&appender->file, path, content->data, content->used,
                                     content->used - lasting, failure);
    content->used = lasting;
    return saved;
}

void results_appender_close(struct results_appender *appender) {
    growing_file_close(&appender->file);
    buffer_free(&appender->content);
    appender->duels = 0;
}
