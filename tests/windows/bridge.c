/* Stands in for a Windows compiler under Wine, by the name that it is given. bridge.py runs the
 * cross compiler of Linux. Wine cannot wait for that, so the answer comes in files. */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

static char request[4 * MAX_PATH];

static const char *beside_request(const char *ending) {
    static char path[sizeof request + 16];
    snprintf(path, sizeof path, "%s%s", request, ending);
    return path;
}

static void pass_on(const char *ending, FILE *stream) {
    FILE *file = fopen(beside_request(ending), "rb");
    _setmode(_fileno(stream), _O_BINARY);
    for (int byte; (byte = getc(file)) != EOF;) {
        putc(byte, stream);
    }
    fclose(file);
}

int main(int count, char **words) {
    char own[4 * MAX_PATH], folder[4 * MAX_PATH], command[16 * MAX_PATH];
    GetModuleFileNameA(NULL, own, sizeof own);
    GetCurrentDirectoryA(sizeof folder, folder);
    snprintf(request, sizeof request, "%s/%lu-%llu", getenv("BRIDGE_FOLDER"), GetCurrentProcessId(),
             GetTickCount64());
    FILE *file = fopen(request, "wb");
    fprintf(file, "%s%c%s", folder, 0, own);
    for (int i = 1; i < count; i++) {
        fprintf(file, "%c%s", 0, words[i]);
    }
    fclose(file);

    snprintf(command, sizeof command, "\"%s\" \"%s\"", getenv("BRIDGE_SCRIPT"), request);
    if (!CreateProcessA(getenv("BRIDGE_SCRIPT"), command, NULL, NULL, FALSE, 0, NULL, NULL,
                        &(STARTUPINFOA){sizeof(STARTUPINFOA)}, &(PROCESS_INFORMATION){0})) {
        return EXIT_FAILURE;
    }
    while (!(file = fopen(beside_request(".status"), "rb"))) {
        Sleep(5);
    }
    pass_on(".out", stdout);
    pass_on(".err", stderr);
    return getc(file);
}
