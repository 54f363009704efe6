#include "cli/starter_files.h"

#include "common/message.h"
#include "common/text.h"
#include "platform/files.h"
#include "profile/layout_starter.h"
#include "stats/findings.h"

static void save_starter(const struct layout_starter *starter, const char *neighbour) {
    struct path path = {{0}};
    struct failure failure;
    text_append(path.text, PATH_SIZE, "%.*s%s", (int)(path_basename(neighbour) - neighbour),
                neighbour, starter->file);
    bool exists = file_kind_of(path.text) != FILE_ABSENT;
    if (!exists &&
        !file_replace(path.text, code_text(&starter->code), starter->code.buffer.used, &failure)) {
        fprintf(stderr, "Warning: %s.\n", failure.message);
        return;
    }
    struct message command = {"cacheduel layout"};
    text_append_argument(command.text, sizeof command.text, path.text);
    printf(exists ? "\n%s already exists, and was not changed. To race its layouts: %s --n %zu\n"
                  : "\nWrote the starter %s. To race its layouts: %s --n %zu\n",
           path.text, command.text, starter->items);
}

void write_layout_starters(const struct profile_result *profile, const char *neighbour) {
    struct arena arena = {0};
    finding_list findings = find_findings(profile, &arena);
    FOR_EACH(finding, findings) {
        struct layout_starter starter;
        if (finding->kind == FINDING_UNUSED_FIELDS && file_kind_of(neighbour) != FILE_DISCARDS &&
            write_layout_starter(&starter, finding->type, profile, &arena)) {
            save_starter(&starter, neighbour);
            code_free(&starter.code);
        }
    }
    arena_free(&arena);
}
