#include "base/kit.h"

#include "base/kit_config.h"
#include "base/os/conventions.h"
#include "base/os/module.h"
#include "base/storage.h"
#include "base/text.h"

#include <string.h>

static const struct {
    const char *installed, *in_tree;
} places[] = {
    [KIT_HEADERS] = {KIT_INSTALLED_HEADERS, KIT_BUILD_TREE "/kit"},
    [KIT_STARTERS] = {KIT_INSTALLED_DATA "/starters", KIT_SOURCE_TREE "/kit/starters"},
    [KIT_VARIANT_SOURCES] = {KIT_INSTALLED_DATA "/variants", KIT_SOURCE_TREE "/variants"},
    [KIT_PYTHON] = {KIT_INSTALLED_DATA, KIT_SOURCE_TREE "/scripts"},
    [KIT_ASSEMBLER] = {KIT_INSTALLED_LIBRARIES "/assembler", KIT_BUILD_TREE "/harness/rewrite"},
    [KIT_TRACED_VARIANTS] = {KIT_INSTALLED_LIBRARIES "/cacheduel-traced" LIBRARY_ENDING, NULL},
    [KIT_RUNTIME] = {KIT_INSTALLED_LIBRARIES, KIT_BUILD_TREE "/runtime"},
};

static struct path from_program(struct path program, const char *place) {
    program.text[path_is_absolute(place) ? 0 : path_basename(program.text) - program.text] = '\0';
    SAY(&program, "%s", place);
    return path_resolve(program);
}

struct path kit_path(enum kit_part part) {
    struct path program = program_path();
    struct path path = program;
    /* Only a build folder has the traced variants beside the program. */
    path.text[strlen(path.text) - size_min(strlen(path.text), strlen(PROGRAM_ENDING))] = '\0';
    SAY(&path, "-traced" LIBRARY_ENDING);
    if (file_kind_of(path.text) == FILE_ABSENT &&
        file_kind_of(from_program(program, KIT_INSTALLED_DATA).text) != FILE_ABSENT) {
        return from_program(program, places[part].installed);
    }
    return places[part].in_tree ? from_program(program, places[part].in_tree) : path;
}
