#include "base/os/python.h"

#include "base/os/command_line.h"
#include "base/os/conventions.h"
#include "base/os/python_config.h"
#include "base/os/streams.h"
#include "base/text.h"

#include <stdlib.h>

/* -c puts the user's working folder first on the path. */
#define WITHOUT_WORKING_FOLDER "import sys; sys.path = [p for p in sys.path if p]; "

static const char *interpreter(void) {
    return text_or(getenv("CACHEDUEL_PYTHON"), PYTHON_INTERPRETER);
}

static struct command_line command_for(const char *code) {
    struct command_line line = {0};
    command_line_add(&line, interpreter());
    command_line_add_words(&line, "-B -c");
    command_line_add(&line, code);
    return line;
}

bool python_has_modules(struct failure *failure) {
    struct command_line line = command_for(
        WITHOUT_WORKING_FOLDER "from importlib.util import find_spec; "
                               "sys.exit(not (find_spec('matplotlib') and find_spec('jinja2')))");
    bool found = command_line_run(&line, failure);
    command_line_free(&line);
    return found ||
           FAIL(failure,
                "%s is missing or cannot import matplotlib, jinja2. %s; or name another "
                "interpreter in CACHEDUEL_PYTHON",
                interpreter(),
                ON_WINDOWS ? "Install Python, and run `python -m pip install matplotlib jinja2`"
                           : "On Debian and Ubuntu, install python3-matplotlib and python3-jinja2");
}

void python_take_over(const struct python_call *call, struct failure *failure) {
    struct command_line line = command_for(
        WITHOUT_WORKING_FOLDER "sys.path.insert(0, sys.argv.pop(1)); import runpy; "
                               "runpy.run_module(sys.argv.pop(1), run_name='__main__')");
    command_line_add(&line, call->folder);
    command_line_add(&line, call->package);
    command_line_add(&line, call->argument);
    if (python_has_modules(failure) && replace_standard_input(call->input, failure)) {
        command_line_take_over(&line, failure);
    }
    command_line_free(&line);
}
