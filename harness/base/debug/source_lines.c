#include "base/debug/source_lines.h"

#include "base/debug/debug_index.h"
#include "base/text.h"

_Static_assert((int)SOURCE_FRAME_LIMIT == (int)NESTING_LIMIT, "each function has a frame");

struct source_frames source_frames_at(const struct debug_file *file, uint64_t address) {
    struct source_frames frames = {.count = 0};
    struct nesting nesting = nesting_at(file, address);
    Dwarf_Die unit;
    Dwarf_Line *row = nesting.depth > 0 && dwarf_diecu(nesting.functions, &unit, NULL, NULL)
                          ? dwarf_getsrc_die(&unit, address)
                          : NULL;
    if (!row) {
        return frames;
    }
    Dwarf_Attribute folder;
    frames.compiled = text_or(dwarf_diename(&unit), "?");
    frames.folder = text_or(dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &folder)), ".");
    struct source_frame frame = {text_or(dwarf_linesrc(row, NULL, NULL), "?")};
    dwarf_lineno(row, &frame.line);
    for (size_t depth = nesting.depth; depth-- > 0;) {
        Dwarf_Die *function = &nesting.functions[depth];
        frame.function = dwarf_diename(function);
        frame.id = dwarf_dieoffset(function);
        Dwarf_Die declaration = declaration_of(*function);
        if (frame.line == 0) { /* Clang has merged code from several lines */
            frame.file = file_named_by(&declaration, DW_AT_decl_file);
            frame.line = (int)number_of(&declaration, DW_AT_decl_line);
        }
        frame.is_result = dwarf_hasattr(&declaration, DW_AT_type) &&
                          (size_t)frame.line - number_of(&declaration, DW_AT_decl_line) <= 1;
        frames.items[frames.count++] = frame;
        frame.file = file_named_by(function, DW_AT_call_file);
        frame.line = (int)number_of(function, DW_AT_call_line);
    }
    return frames;
}

bool source_lines_find(const struct debug_file *file, uint64_t address,
                       struct source_place *place) {
    struct source_frames frames = source_frames_at(file, address);
    size_t at = 0;
    while (at + 1 < frames.count && is_library_file(frames.items[at].file)) {
        at++;
    }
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
