/* cacheduel-gcc.exe and the like. It starts cacheduel.exe with its own command line, whose first
 * word tells that program which compiler is meant. */
#include <wchar.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

int main(void) {
    enum { LONGEST_PATH = 32768, STATUS_NOT_FOUND = 127 };
    static WCHAR program[LONGEST_PATH];
    GetModuleFileNameW(NULL, program, LONGEST_PATH);
    wcscpy(wcsrchr(program, L'-'), L".exe");
    PROCESS_INFORMATION started;
    DWORD status = STATUS_NOT_FOUND;
    if (CreateProcessW(program, GetCommandLineW(), NULL, NULL, TRUE, 0, NULL, NULL,
                       &(STARTUPINFOW){sizeof(STARTUPINFOW)}, &started)) {
        WaitForSingleObject(started.hProcess, INFINITE);
        GetExitCodeProcess(started.hProcess, &status);
    }
    return (int)status;
}
