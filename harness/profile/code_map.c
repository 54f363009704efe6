#include "profile/code_map.h"

#include "base/debug/allocation_types.h"
#include "base/debug/source_lines.h"
#include "base/os/files.h"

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
    }
    map_free(&map->types.types);
    map_free(&map->places);
    map_free(&map->files);
    map_free(&map->calls);
}

void add_module(struct code_map *map, const char *path, struct traced_module module) {
    FOR_EACH(other, map->modules) {
        if (other->start < module.end && module.start < other->end) {
            other->end = other->start;
        }
    }
    map_free(&map->calls);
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

/* A return address may be the start of the next line. */
static struct source_frames frames_of_call(const struct traced_module *module, uint64_t address) {
    return module && module->debug ? source_frames_at(module->debug, address - 1 - module->bias)
                                   : (struct source_frames){.count = 0};
}

const struct code_place *place_of_call(struct code_map *map, uint64_t address) {
    const struct traced_module *module = module_at(map, address);
    struct source_frames frames = frames_of_call(module, address);
    return place_in(map, module, &frames);
}

static void describe_call(struct code_map *map, const struct traced_module *module,
                          struct source_frames frames, struct allocating_call *call) {
    size_t at = 0;
    for (; at < frames.count && !call->is_site; at++) {
        const struct source_frame *frame = &frames.items[at];
        if (file_of(map, frames.folder, frame->file)->is_library) {
            call->type = call->type ? call->type
                                    : data_type_of(&map->types, module->debug,
                                                   type_allocated_by(module->debug, frame->id));
        } else if (!returns_raw_memory(module->debug, frame->id)) {
            call->is_site = true;
            call->is_guess = !call->type;
            call->type =
                call->type
                    ? call->type
                    : data_type_of(&map->types, module->debug,
                                   type_constructed_at(module->debug, frame->id, frame->line));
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
    if (module && module->debug && is_traced_code(module->debug, address - 1 - module->bias)) {
        call = map_put(&map->calls, address, arena_allocate(map->arena, 1, sizeof *call));
        struct source_frames frames = frames_of_call(module, address);
        if (frames.count > 0) {
            describe_call(map, module, frames, call);
        }
    }
    return call ? call : &untraced;
}
