#!/usr/bin/env bash
# Prints the manual page of a built cacheduel. It comes from --help, so the two cannot differ.
set -euo pipefail
program=$(realpath "$1")

escaped() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g'
}

cat <<END
.TH CACHEDUEL 1 "" "$("$program" --version | sed -n '1s/,.*//p')"
.SH NAME
cacheduel \- find the fastest data layout for a job, on this machine
.SH SYNOPSIS
.B cacheduel
.I COMMAND
.RI [ OPTION ...]
.SH COMMANDS
END
for command in $("$program" --help | sed -n 's/^  \([a-z+]*\) .*/\1/p'); do
    "$program" "$command" --help | escaped | sed -E -e '/^$/d' -e 's/^Usage: (.*)/.SS \1/' \
        -e 's/^(Example|Manual): /.br\n&/' -e 's/^  (\\-.*)/.TP\n.B \1/' -e 's/^ +//'
done
cat <<END
.SH EXIT STATUS
0 when done, 1 after a wrong answer, a crash, a hang, a failed write or a regression,
2 after bad usage or input, and 130 when interrupted.
.SH SEE ALSO
The pages of docs/ are in share/doc/cacheduel, under the prefix that cacheduel is installed in.
END
