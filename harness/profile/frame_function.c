#include "profile/frame_function.h"

#include "base/os/clock.h"
#include "base/os/module.h"
#include "base/storage.h"

#include <stdlib.h>
#include <string.h>

/* A plugin may still bring the function, and a game may load for long before it calls it. */
#define SECONDS_TO_FIND 2.0
#define SECONDS_TO_CALL 15.0

/* --- Names. */

/* Without an ending such as .isra.0, which the compiler gives to its copies of a function. */
static struct sentence original_symbol(const char *symbol) {
    struct sentence original = {{0}};
    SAY(&original, "%.*s", (int)strcspn(symbol, "."), symbol);
    return original;
}

static struct sentence signature_of(const char *symbol) {
    return demangled_symbol(original_symbol(symbol).text);
}

/* Up to the brackets that the text ends in, if it does. */
static size_t length_before(const char *text, size_t length, char open, char close) {
    size_t depth = 0;
    for (size_t i = length; i > 0 && text[length - 1] == close; i--) {
        depth += text[i - 1] == close;
        if (text[i - 1] == open && --depth == 0) {
            return i - 1;
        }
    }
    return length;
}

enum match { NO_MATCH, MATCHES_END, MATCHES_ALL };

static enum match match_part(const char *name, const char *signature, size_t length) {
    size_t start = length - size_min(strlen(name), length);
    if (strlen(name) > length || strncmp(signature + start, name, length - start) != 0) {
        return NO_MATCH;
    }
    return start == 0 || signature[start - 1] == ' ' ? MATCHES_ALL /* after a template's type */
           : signature[start - 1] == ':'             ? MATCHES_END
                                                     : NO_MATCH;
}

/* A name may leave out scopes, arguments and template arguments. */
static enum match match_symbol(const char *name, const char *symbol) {
    if (text_starts_with(symbol, "_ZT")) {
        return NO_MATCH; /* a thunk, which goes on to the function */
    }
    struct sentence signature = signature_of(symbol);
    const char *text = signature.text, *last_bracket = strrchr(text, ')');
    size_t with_arguments = last_bracket ? (size_t)(last_bracket + 1 - text) : strlen(text);
    size_t bare = length_before(text, with_arguments, '(', ')');
    const size_t lengths[] = {strlen(text), with_arguments, bare,
                              length_before(text, bare, '<', '>')};
    enum match best = text_equal(name, original_symbol(symbol).text) ? MATCHES_ALL : NO_MATCH;
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        enum match match = match_part(name, text, lengths[i]);
        best = match > best ? match : best;
    }
    return best;
}

/* --- One module. */

/* The others are reached from the function's own entry, or from a part that was inlined. */
static bool is_entry(const char *symbol) {
    return !strstr(symbol, ".cold") && !strstr(symbol, ".part.") && !strstr(symbol, TWIN_ENDING);
}

/* One for each address. */
static function_symbol_list best_matches(const char *name, const function_symbol_list *symbols,
                                         struct arena *arena) {
    function_symbol_list matches = {0};
    enum match best = MATCHES_END;
    FOR_EACH(symbol, *symbols) {
        enum match match = is_entry(symbol->name) ? match_symbol(name, symbol->name) : NO_MATCH;
        if (match > best) {
            best = match;
            matches.count = 0;
        }
        bool is_new = match == best;
        FOR_EACH(other, matches) {
            is_new &= other->address != symbol->address;
        }
        if (is_new) {
            *LIST_APPEND(arena, matches) = *symbol;
        }
    }
    return matches;
}

/* Under any of its names. */
static bool has_twin(const struct function_symbol *function, const function_symbol_list *symbols,
                     struct arena *arena) {
    FOR_EACH(alias, *symbols) {
        if (alias->address == function->address) {
            const char *twin = arena_format(arena, "%s" TWIN_ENDING, alias->name);
            FOR_EACH(symbol, *symbols) {
                if (text_equal(symbol->name, twin)) {
                    return true;
                }
            }
        }
    }
    return false;
}

static void note_ambiguity(struct frame_function *function, const char *one, const char *other) {
    struct sentence first = signature_of(one), second = signature_of(other);
    describe_failure(&function->fault, "--frame-function %s is ambiguous: ", function->name);
    if (text_equal(first.text, second.text)) {
        SAY(&function->fault, "several functions are called %s. Name another function", first.text);
    } else {
        SAY(&function->fault, "it matches '%s' and '%s', and maybe more. Give the name in full",
            first.text, second.text);
    }
}

static void note_import(void *context, const char *symbol, bool is_defined) {
    struct frame_function *function = context;
    function->is_untraced |= !is_defined && match_symbol(function->name, symbol) != NO_MATCH;
}

static void answer(struct frame_function *function, struct frame_question *question) {
    struct arena arena = {0};
    const char *path = arena_format(&arena, "%.*s", (int)sizeof question->path, question->path);
    function_symbol_list symbols = read_function_symbols(path, &arena);
    function_symbol_list matches = best_matches(function->name, &symbols, &arena);
    for_each_symbol(path, note_import, function, &(struct failure){{0}});
    size_t count = 0;
    for (size_t i = 0; i < matches.count && !*function->fault.text; i++) {
        const struct function_symbol *match = &matches.items[i];
        if (!has_twin(match, &symbols, &arena)) {
            function->is_untraced = true;
            continue;
        }
        struct sentence original = original_symbol(match->name);
        bool has_namesake =
            *function->symbol.text && !text_equal(function->symbol.text, original.text);
        for (size_t k = 0; k < i; k++) {
            has_namesake |= text_equal(matches.items[k].name, match->name);
        }
        if (has_namesake || count == COUNT_OF(question->entries)) {
            note_ambiguity(function, text_or(function->symbol.text, match->name), match->name);
        } else {
            function->symbol = original;
            question->entries[count++] = match->address;
        }
    }
    question->entry_count = *function->fault.text ? 0 : (uint32_t)count;
    question->is_open = false;
    arena_free(&arena);
}

struct sentence explain_lack_of_frames(const struct frame_function *function) {
    struct sentence words = {{0}};
    if (*function->symbol.text) {
        SAY(&words,
            "%s has not been called. If the compiler inlined its calls, give it "
            "__attribute__((noinline)), or name another function",
            signature_of(function->symbol.text).text);
    } else if (function->is_untraced) {
        SAY(&words,
            "%s is in code that `cacheduel cc` did not compile, so it cannot end a frame. Name the "
            "function of yours that calls it",
            function->name);
    } else {
        SAY(&words,
            "the traced code has no function %s. If the name is right and the program is not "
            "stripped, the compiler has inlined it: give it __attribute__((noinline)), or name "
            "another function",
            function->name);
    }
    text_make_printable(words.text);
    return words;
}

void serve_frame_function(struct frame_function *function, struct process_roster *roster) {
    for (uint32_t i = 0; function->name && i < enrolled_count(roster); i++) {
        if (roster->processes[i].question.is_open) {
            answer(function, &roster->processes[i].question);
            function->first_question =
                function->first_question > 0 ? function->first_question : wall_seconds();
        }
    }
    if (roster->patching_error && !*function->fault.text) {
        describe_failure(&function->fault, "cannot make %s end a frame: %s. Call CD_FRAME() in it",
                         function->name, strerror(roster->patching_error));
    }
    double patience = *function->symbol.text ? SECONDS_TO_CALL : SECONDS_TO_FIND;
    if (function->first_question > 0 && wall_seconds() - function->first_question > patience &&
        !(roster->followed & HAS_FRAMES) && !function->has_told_of_delay) {
        function->has_told_of_delay = true;
        fprintf(stderr, "cacheduel: no frame so far: %s.\n", explain_lack_of_frames(function).text);
    }
}
