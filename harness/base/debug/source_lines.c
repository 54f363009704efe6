#include "base/debug/source_lines.h"

#include "base/debug/debug_index.h"
#include "base/text.h"

struct source_frames source_frames_at(const struct debug_file *file, uint64_t address) {
    const struct code *unit = code_within(&file->code, address);
    const struct code *nesting[SOURCE_FRAME_LIMIT]; /* outermost first */
    size_t depth = 0;
    for (const struct code *code = unit;
         depth < SOURCE_FRAME_LIMIT && (code = code_within(code, address));) {
        nesting[depth++] = code;
    }
    struct source_frames frames = {.count = 0};
    struct source_line at =
        depth > 0 ? line_at(nesting[depth - 1]->entry, address) : (struct source_line){0};
    if (!at.file) {
        return frames;
    }
    frames.compiled = unit->entry->unit->name;
    frames.folder = unit->entry->unit->folder;
    while (depth-- > 0) {
        const struct code *function = nesting[depth];
        if (at.line == 0) { /* Clang has merged code from several lines */
            at = (struct source_line){file_named_by(function->declaration, DW_AT_decl_file),
                                      (int)function->declared_line};
        }
        frames.items[frames.count++] = (struct source_frame){at.file, function->name, at.line,
                                                             function->entry->id, function->bytes};
        at = function->call;
    }
    return frames;
}

static size_t first_outside_libraries(const struct source_frames *frames) {
    size_t at = 0;
    while (at + 1 < frames->count && is_library_file(frames->items[at].file)) {
        at++;
    }
    return at;
}

debug_id source_function_at(const struct debug_file *file, uint64_t address) {
    struct source_frames frames = source_frames_at(file, address);
    return frames.count > 0 ? frames.items[first_outside_libraries(&frames)].id : 0;
}

bool source_lines_find(const struct debug_file *file, uint64_t address,
                       struct source_place *place) {
    struct source_frames frames = source_frames_at(file, address);
    size_t at = first_outside_libraries(&frames);
    for (size_t i = at; i < frames.count; i++) {
        const struct source_frame *frame = &frames.items[i];
        if (i == at) {
            *place = (struct source_place){frame->file, frame->function, frame->line};
        }
        /* One table may spell a file's folder in several ways. */
        if (text_equal(path_basename(frame->file), path_basename(frames.compiled))) {
            place->caller_file = i > at ? frame->file : NULL;
            place->caller_line = i > at ? frame->line : 0;
            break;
        }
    }
    return frames.count > 0;
}
