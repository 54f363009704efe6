#include "base/os/python.h"

#include "base/os/command_line.h"
#include "base/os/python_config.h"
#include "base/os/streams.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* -c puts the user's working folder first on the path. */
#define WITHOUT_WORKING_FOLDER "import sys; sys.path = [p for p in sys.path if p]; "

static bool check_modules(const char *interpreter, struct failure *failure) {
    struct command_line line = {0};
    command_line_add(&line, interpreter);
    command_line_add(&line, "-c");
    command_line_add(&line, WITHOUT_WORKING_FOLDER
                     "from importlib.util import find_spec; "
                     "sys.exit(not (find_spec('matplotlib') and find_spec('jinja2')))");
    bool found = command_line_run(&line, failure);
    command_line_free(&line);
    return found || FAIL(failure,
                         "%s cannot import matplotlib, jinja2. On Debian and Ubuntu, install "
                         "python3-matplotlib and python3-jinja2; or name another interpreter in "
                         "CACHEDUEL_PYTHON",
                         interpreter);
}

void python_take_over(const struct python_call *call, struct failure *failure) {
    static const char launcher[] =
        WITHOUT_WORKING_FOLDER "sys.path.insert(0, sys.argv.pop(1)); import runpy; "
                               "runpy.run_module(sys.argv.pop(1), run_name='__main__')";
    const char *chosen = getenv("CACHEDUEL_PYTHON");
    const char *interpreter = chosen && *chosen ? chosen : PYTHON_INTERPRETER;
    if (check_modules(interpreter, failure) && replace_standard_input(call->input, failure)) {
        execlp(interpreter, interpreter, "-B", "-c", launcher, call->folder, call->package,
               call->argument, (char *)NULL);
        describe_failure(failure, "cannot run %s: %s", interpreter, strerror(errno));
    }
}
