#include "profile/code_map.h"

#include "base/debug/allocation_types.h"
#include "base/debug/source_lines.h"
#include "base/os/files.h"
#include "base/os/module.h"
#include "base/storage.h"
#include "base/trace_format.h"

#include <ctype.h>

struct known_file {
    const char *path, *name;
    bool is_library;
};

static const char *resolved(struct arena *arena, const char *folder, const char *file) {
    struct path path = {{0}};
    SAY(&path, "%s%s%s", *file == '/' ? "" : folder, *file == '/' ? "" : "/", file);
    return arena_format(arena, "%s", path_resolve(path).text);
}

void code_map_start(struct code_map *map, const struct names *library_folders,
                    struct arena *arena) {
    *map = (struct code_map){arena, {arena}, .current_folder = resolved(arena, ".", ".")};
    for (size_t i = 0; i < library_folders->count; i++) {
        *LIST_APPEND(arena, map->library_folders) = resolved(arena, ".", library_folders->items[i]);
    }
}

void code_map_free(struct code_map *map) {
    FOR_EACH(module, map->modules) {
        debug_file_close(module->debug);
        if (module->file) {
            fclose(module->file);
        }
    }
    map_free(&map->types.types);
    map_free(&map->places);
    map_free(&map->files);
    map_free(&map->calls);
    map_free(&map->instructions);
}

/* Thunks and the like are too small to matter. */
static bool is_scaffolding(const struct function_symbol *symbol) {
    enum { LEAST_BYTES = 32 };
    static const char *const starts[] = {"__",  "_start", "_init",          "_fini",       "_dl_",
                                         "cd_", "atexit", "pthread_atfork", "call_weak_fn"};
    bool found = symbol->bytes < LEAST_BYTES;
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        found |= text_starts_with(symbol->name, starts[i]);
    }
    return found;
}

/* A function is traced if it has a twin, under any of its names. */
static void sort_out_functions(struct traced_module *module, const char *path,
                               struct arena *arena) {
    struct arena scratch = {0};
    struct hash_map names = {0}, traced = {0};
    function_symbol_list symbols = read_function_symbols(path, &scratch);
    FOR_EACH(symbol, symbols) {
        map_put(&names, digest_text(0, symbol->name), symbol);
        if (path_ends_in(symbol->name, TWIN_ENDING)) {
            *LIST_APPEND(arena, module->outlines) = round_up(symbol->address + symbol->bytes, 8);
        }
    }
    FOR_EACH(symbol, symbols) {
        if (path_ends_in(symbol->name, TWIN_ENDING) ||
            map_find(&names,
                     digest_text(0, arena_format(&scratch, "%s" TWIN_ENDING, symbol->name)))) {
            map_put(&traced, symbol->address, symbol);
        }
    }
    FOR_EACH(symbol, symbols) {
        if (!map_find(&traced, symbol->address)) {
            map_put(&traced, symbol->address, symbol);
            *LIST_APPEND(arena, module->untraced) = (struct untraced_function){
                symbol->address, symbol->address + symbol->bytes,
                is_scaffolding(symbol) ? NULL
                                       : arena_text(arena, readable_symbol(symbol->name).text)};
        }
    }
    LIST_SORT(module->untraced, compare_u64);
    LIST_SORT(module->outlines, compare_u64);
    map_free(&names);
    map_free(&traced);
    arena_free(&scratch);
}

static int compare_with_function(const void *address, const void *function) {
    const struct untraced_function *range = function;
    return (*(const uint64_t *)address >= range->end) - (*(const uint64_t *)address < range->start);
}

const struct untraced_function *untraced_function_at(const struct traced_module *module,
                                                     uint64_t address) {
    address -= module->bias;
    return module->untraced.count > 0
               ? bsearch(&address, module->untraced.items, module->untraced.count,
                         sizeof *module->untraced.items, compare_with_function)
               : NULL;
}

uint64_t outline_before(const struct traced_module *module, uint64_t note) {
    const uint64_t *outline = LAST_UP_TO(module->outlines, note - module->bias);
    return outline ? *outline + module->bias : 0;
}

void add_module(struct code_map *map, const char *path, struct traced_module module) {
    FOR_EACH(other, map->modules) {
        if (other->start < module.end && module.start < other->end) {
            other->end = other->start;
        }
    }
    map_free(&map->calls);
    map_free(&map->instructions);
    module.file = fopen(path, "rb");
    sort_out_functions(&module, path, map->arena);
    module.name = text_or(arena_text(map->arena, path_basename(path)), "?");
    module.debug = debug_file_open(path, &(struct failure){{0}});
    module.change_time = file_change_time(path);
    *LIST_APPEND(map->arena, map->modules) = module;
}

const struct traced_module *module_at(const struct code_map *map, uint64_t address) {
    FOR_EACH(module, map->modules) {
        if (address - module->start < module->end - module->start) {
            return module;
        }
    }
    return NULL;
}

bool read_module_code(const struct code_map *map, uint64_t address, void *bytes, size_t count) {
    const struct traced_module *module = module_at(map, address);
    return module && module->file &&
           fseek(module->file, (long)(address - module->code_bias), SEEK_SET) == 0 &&
           fread(bytes, 1, count, module->file) == count;
}

static bool is_within(const char *path, const char *folder, size_t length) {
    return length > 1 && strncmp(path, folder, length) == 0 && path[length] == '/';
}

static bool can_name_from(const char *path, const char *folder, size_t length) {
    return is_within(path, folder, length) &&
           !is_within(text_or(getenv("HOME"), ""), folder, length);
}

/* From the current folder or, as in a build folder, its parent. Any other way might name the user,
 * as would one from above the home folder. */
static const char *name_for_results(const struct code_map *map, const char *path) {
    const char *folder = map->current_folder;
    size_t parent = (size_t)(path_basename(folder) - folder) - 1;
    if (can_name_from(path, folder, strlen(folder))) {
        return path + strlen(folder) + 1;
    }
    return *folder == '/' && can_name_from(path, folder, parent) &&
                   memchr(folder + 1, '/', parent - 1)
               ? arena_format(map->arena, "..%s", path + parent)
               : path_basename(path);
}

static const struct known_file *file_of(struct code_map *map, const char *folder,
                                        const char *name) {
    uint64_t key = digest_text(digest_text(0, folder), name);
    struct known_file *file = map_find(&map->files, key);
    if (!file) {
        file = map_put(&map->files, key, arena_allocate(map->arena, 1, sizeof *file));
        file->path = resolved(map->arena, folder, name);
        file->name = text_or(arena_text(map->arena, name_for_results(map, file->path)), "?");
        file->is_library = is_library_file(file->path);
        FOR_EACH(library, map->library_folders) {
            file->is_library |= is_within(file->path, *library, strlen(*library));
        }
    }
    return file;
}

/* A getter in a header, or an operator such as a vector's `+=`, says little by itself. */
static bool is_helper(const struct source_frame *frame) {
    const char *name = text_or(frame->function, "");
    const char *ending = text_or(strrchr(path_basename(frame->file), '.'), "");
    return text_starts_with(name, "operator") && !text_starts_with(name, "operator()")
               ? !isalnum((unsigned char)name[strlen("operator")]) &&
                     name[strlen("operator")] != '_'
               : frame->is_result && text_starts_with(ending, ".h");
}

/* The innermost of the user's own. */
static size_t frame_to_charge(struct code_map *map, const struct source_frames *frames) {
    size_t chosen = frames->count - 1;
    for (size_t i = chosen; i-- > 0;) {
        if (!file_of(map, frames->folder, frames->items[i].file)->is_library &&
            (!is_helper(&frames->items[i]) ||
             file_of(map, frames->folder, frames->items[chosen].file)->is_library)) {
            chosen = i;
        }
    }
    return chosen;
}

static const struct code_place *place_in(struct code_map *map, const struct traced_module *module,
                                         const struct source_frames *frames) {
    struct arena scratch = {0};
    struct code_place place = {"?", "?", "", module ? module->name : "?"};
    if (frames->count > 0) {
        const struct source_frame *frame = &frames->items[frame_to_charge(map, frames)];
        const struct known_file *file = file_of(map, frames->folder, frame->file);
        place = (struct code_place){
            debug_name(module->debug, frame->id, &scratch),
            debug_name(module->debug, frames->items[frames->count - 1].id, &scratch),
            file->path,
            file->name,
            (size_t)frame->line,
            file->is_library,
            module->change_time};
    }
    uint64_t key = digest_text(digest_text(digest_text(place.line, place.function), place.symbol),
                               text_or(place.path, place.file));
    const struct code_place *known = map_find(&map->places, key);
    if (!known) {
        place.function = arena_text(map->arena, place.function);
        place.symbol = arena_text(map->arena, place.symbol);
        known = map_put(&map->places, key, arena_copy(map->arena, &place, sizeof place));
    }
    arena_free(&scratch);
    return known;
}

static struct source_frames frames_at(const struct traced_module *module, uint64_t address) {
    return module && module->debug ? source_frames_at(module->debug, address - module->bias)
                                   : (struct source_frames){.count = 0};
}

const struct code_place *place_of_code(struct code_map *map, uint64_t address) {
    const struct code_place *place = map_find(&map->instructions, address);
    if (!place) {
        const struct traced_module *module = module_at(map, address);
        struct source_frames frames = frames_at(module, address);
        place = map_put(&map->instructions, address, (void *)place_in(map, module, &frames));
    }
    return place;
}

static void describe_call(struct code_map *map, const struct traced_module *module,
                          struct source_frames frames, struct allocating_call *call) {
    size_t at = 0;
    for (; at < frames.count && !call->is_site; at++) {
        const struct source_frame *frame = &frames.items[at];
        if (file_of(map, frames.folder, frame->file)->is_library) {
            call->type =
                call->type
                    ? call->type
                    : intern_type(&map->types,
                                  read_debug_type(module->debug,
                                                  type_allocated_by(module->debug, frame->id)));
        } else {
            call->is_site = !returns_raw_memory(module->debug, frame->id);
        }
    }
    frames.count -= at - 1;
    memmove(frames.items, frames.items + at - 1, frames.count * sizeof *frames.items);
    call->place = place_in(map, module, &frames);
}

const struct allocating_call *allocating_call_at(struct code_map *map, uint64_t address) {
    static const struct allocating_call untraced;
    struct allocating_call *call = map_find(&map->calls, address);
    const struct traced_module *module = call ? NULL : module_at(map, address);
    if (module && module->debug && !untraced_function_at(module, address - 1)) {
        call = map_put(&map->calls, address, arena_allocate(map->arena, 1, sizeof *call));
        /* A return address may be the start of the next line. */
        struct source_frames frames = frames_at(module, address - 1);
        if (frames.count > 0) {
            describe_call(map, module, frames, call);
        }
    }
    return call ? call : &untraced;
}
