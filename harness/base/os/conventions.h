/* How the operating system spells paths, libraries and command lines. */
#ifndef HARNESS_BASE_OS_CONVENTIONS_H
#define HARNESS_BASE_OS_CONVENTIONS_H

#ifdef _WIN32

#define ON_WINDOWS 1
#define PATH_SEPARATORS "/\\"
#define PROGRAM_ENDING ".exe"
#define LIBRARY_ENDING ".dll"
#define NULL_DEVICE "NUL"
#define IN_THIS_FOLDER ".\\"
#define SHELL_QUOTE "\""

#else

#define ON_WINDOWS 0
#define PATH_SEPARATORS "/"
#define PROGRAM_ENDING ""
#define LIBRARY_ENDING ".so"
#define NULL_DEVICE "/dev/null"
#define IN_THIS_FOLDER "./"
#define SHELL_QUOTE "'"

#endif

#define RACE_OF_TWO_BUILDS "cacheduel race " IN_THIS_FOLDER "before " IN_THIS_FOLDER "after"

#endif
