#include "profile/code_map.h"

#include "base/debug/allocation_types.h"
#include "base/debug/source_lines.h"
#include "base/debug/variables.h"
#include "base/os/files.h"
#include "base/os/module.h"
#include "base/storage.h"
#include "base/trace_format.h"

struct known_file {
    const char *path, *name;
    bool is_library;
};

static const char *resolved(struct arena *arena, const char *folder, const char *file) {
    struct path path = {{0}};
    SAY(&path, "%s", path_within(arena, folder, file));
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
    map_free(&map->chains);
    map_free(&map->frames);
    map_free(&map->loops);
    map_free(&map->file_names);
}

/* Takes an address in the file. */
static bool read_from_file(const struct traced_module *module, uint64_t address, void *bytes,
                           size_t count) {
    return module->file &&
           fseek(module->file, (long)(address + module->bias - module->code_bias), SEEK_SET) == 0 &&
           fread(bytes, 1, count, module->file) == count;
}

static void add_traced_function(struct traced_module *module, const struct function_symbol *twin,
                                struct arena *arena) {
    uint64_t outline = round_up(twin->address + twin->bytes, sizeof(uint64_t));
    struct effect first;
    if (read_from_file(module, outline, &first, sizeof first) && first.kind == EFFECT_START) {
        *LIST_APPEND(arena, module->traced) = (struct traced_function){
            outline + (uint64_t)first.code, outline,
            strstr(twin->name, ".actor.") || strstr(twin->name, ".resume.")};
    }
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
            add_traced_function(module, symbol, arena);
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
                symbol->library || is_scaffolding(symbol)
                    ? NULL
                    : arena_text(arena, readable_symbol(symbol->name).text),
                symbol->library};
        }
    }
    LIST_SORT(module->untraced, compare_u64);
    LIST_SORT(module->traced, compare_u64);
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

struct traced_function *traced_function_at(const struct traced_module *module, uint64_t address) {
    return LAST_UP_TO(module->traced, address - module->bias);
}

/* It comes from the program's file, and may be anything. */
static bool is_sound(const struct effect *effects, size_t count) {
    bool sound = effects->base > 0;
    for (const struct effect *effect = effects; effect < effects + count; effect++) {
        enum effect_kind kind = effect->kind & EFFECT_KIND_MASK;
        bool has_register = kind >= EFFECT_SUM && kind <= EFFECT_CALL && kind != EFFECT_OVERWRITE;
        sound &= kind < EFFECT_KINDS && effect->base < OUTLINE_REGISTERS &&
                 effect->index < OUTLINE_REGISTERS &&
                 (!has_register || effect->target < OUTLINE_REGISTERS);
    }
    return sound;
}

/* Following one takes memory, by its size. */
struct effects read_outline(const struct traced_module *module,
                            const struct traced_function *function) {
    enum { MOST_EFFECTS = 1 << 18 };
    struct effect first;
    if (!read_from_file(module, function->outline, &first, sizeof first) ||
        (uint32_t)first.constant >= MOST_EFFECTS) {
        return (struct effects){NULL};
    }
    size_t count = (size_t)first.constant + 1;
    struct effect *effects = must_allocate(count, sizeof *effects);
    bool is_read = read_from_file(module, function->outline, effects, count * sizeof *effects) &&
                   is_sound(effects, count);
    return (struct effects){effects, is_read ? count : 0};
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
    return module && read_from_file(module, address - module->bias, bytes, count);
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

/* With as many of its folders as tell it from another file of its name. */
static const char *unique_name(struct code_map *map, const char *path) {
    const char *name = name_for_results(map, path), *home = text_or(getenv("HOME"), "/");
    const char *first_folder = path + (is_within(path, home, strlen(home)) ? strlen(home) + 1 : 1);
    const char *owner = NULL;
    while ((owner = map_find(&map->file_names, digest_text(0, name))) && !text_equal(owner, path) &&
           name > first_folder && name < path + strlen(path)) {
        for (name--; name[-1] != '/'; name--) {
        }
    }
    map_put(&map->file_names, digest_text(0, name), (char *)path);
    return name;
}

static const struct known_file *file_of(struct code_map *map, const char *folder,
                                        const char *name) {
    uint64_t key = digest_text(digest_text(0, folder), name);
    struct known_file *file = map_find(&map->files, key);
    if (!file) {
        file = map_put(&map->files, key, arena_allocate(map->arena, 1, sizeof *file));
        file->path = resolved(map->arena, folder, name);
        file->name = text_or(arena_text(map->arena, unique_name(map, file->path)), "?");
        file->is_library = is_library_file(file->path);
        FOR_EACH(library, map->library_folders) {
            file->is_library |= is_within(file->path, *library, strlen(*library));
        }
    }
    return file;
}

static struct source_frames frames_at(const struct traced_module *module, uint64_t address) {
    return module && module->debug ? source_frames_at(module->debug, address - module->bias)
                                   : (struct source_frames){.count = 0};
}

static const struct code_place *intern_place(struct code_map *map, struct code_place place) {
    uint64_t key =
        digest_text(digest_text(digest_text(scramble(place.line), place.function), place.symbol),
                    text_or(place.path, place.file));
    const struct code_place *known = map_find(&map->places, key);
    if (!known) {
        place.function = arena_text(map->arena, place.function);
        place.symbol = arena_text(map->arena, place.symbol);
        known = map_put(&map->places, key, arena_copy(map->arena, &place, sizeof place));
    }
    return known;
}

static const struct code_place *place_in(struct code_map *map, const struct traced_module *module,
                                         const struct source_frames *frames, size_t index) {
    const struct source_frame *frame = &frames->items[index];
    uint64_t key =
        digest_word(digest_pair((uintptr_t)frame->file, frame->id), (uint64_t)frame->line);
    const struct code_place *place = map_find(&map->frames, key);
    if (!place) {
        struct arena scratch = {0};
        const struct known_file *file = file_of(map, frames->folder, frame->file);
        place = intern_place(
            map, (struct code_place){
                     debug_name(module->debug, frame->id, &scratch),
                     debug_name(module->debug, frames->items[frames->count - 1].id, &scratch),
                     file->path, file->name, (size_t)frame->line, file->is_library,
                     module->change_time});
        arena_free(&scratch);
    }
    return map_put(&map->frames, key, (void *)place);
}

/* --- Blame. */

/* Notes the inlined calls that have a loop. */
static void read_loops(struct code_map *map, const struct traced_module *module,
                       struct traced_function *function) {
    struct effects effects = read_outline(module, function);
    int32_t last_label = -1;
    for (size_t i = 0; i < effects.count; i++) {
        const struct effect *effect = &effects.items[i];
        last_label = effect->kind == EFFECT_LABEL ? effect->constant : last_label;
        if (effect->kind == EFFECT_BRANCH && effect->constant <= last_label) {
            uint64_t code = function->outline + i * sizeof *effect + (uint64_t)effect->code;
            struct source_frames frames = frames_at(module, code + module->bias);
            for (size_t depth = 0; depth < frames.count; depth++) {
                map_put(&map->loops, digest_pair((uintptr_t)function, frames.items[depth].id), map);
            }
        }
    }
    free(effects.items);
    function->has_read_loops = true;
}

/* A getter, or a vector's arithmetic, only uses what its caller has led it to. */
static bool is_helper(const struct code_map *map, const struct traced_function *function,
                      const struct source_frame *frame) {
    enum { LARGEST_HELPER = 256 };
    return frame->code_bytes <= LARGEST_HELPER &&
           !map_find(&map->loops, digest_pair((uintptr_t)function, frame->id));
}

static const struct inline_chain *intern_chain(struct code_map *map, struct inline_chain chain) {
    uint64_t key = digest_word(digest_pair((uintptr_t)chain.outer, (uintptr_t)chain.place),
                               scramble((uintptr_t)chain.blamed) + (uintptr_t)chain.function +
                                   chain.zone_line);
    const struct inline_chain *known = map_find(&map->chains, key);
    return known ? known : map_put(&map->chains, key, arena_copy(map->arena, &chain, sizeof chain));
}

static const struct inline_chain *make_chain(struct code_map *map, uint64_t address) {
    const struct traced_module *module = module_at(map, address);
    struct traced_function *function = module ? traced_function_at(module, address) : NULL;
    struct source_frames frames = frames_at(module, address);
    if (frames.count == 0) {
        const struct code_place *unknown =
            intern_place(map, (struct code_place){"?", "?", "", module ? module->name : "?"});
        return intern_chain(map, (struct inline_chain){unknown, NULL, unknown, function});
    }
    if (function && !function->has_read_loops) {
        read_loops(map, module, function);
    }
    struct declaration zone =
        function && function->is_coroutine
            ? variable_in_scope(module->debug, address - module->bias, "cd_zone_")
            : (struct declaration){NULL};
    uint64_t zone_line =
        zone.file ? key_of_line(file_of(map, frames.folder, zone.file)->path, (size_t)zone.line)
                  : 0;
    const struct inline_chain *chain = NULL;
    for (size_t i = frames.count; i-- > 0;) {
        if (chain && file_of(map, frames.folder, frames.items[i].file)->is_library) {
            continue;
        }
        const struct code_place *place = place_in(map, module, &frames, i);
        bool is_blamed =
            !chain || chain->blamed->is_library || !is_helper(map, function, &frames.items[i]);
        chain =
            intern_chain(map, (struct inline_chain){place, chain, is_blamed ? place : chain->blamed,
                                                    function, zone_line});
    }
    return chain;
}

const struct inline_chain *chain_of_code(struct code_map *map, uint64_t address) {
    const struct inline_chain *chain = map_find(&map->instructions, address);
    return chain ? chain : map_put(&map->instructions, address, (void *)make_chain(map, address));
}

const struct inline_chain *chain_of_call(struct code_map *map, uint64_t note) {
    const struct inline_chain *chain = map_find(&map->instructions, note);
    struct access_note call = {0};
    if (!chain) {
        read_module_code(map, note, &call, sizeof call);
        chain = map_put(&map->instructions, note,
                        (void *)chain_of_code(map, note + (uint64_t)call.code));
    }
    return chain;
}

/* --- Allocations. */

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
    call->place = place_in(map, module, &frames, at - 1);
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
