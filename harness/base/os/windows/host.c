#include "base/os/host.h"

#include "base/os/windows/win32.h"

/* Of ntdll.dll. GetVersionEx tells what a program's manifest expects. */
LONG NTAPI RtlGetVersion(OSVERSIONINFOW *version);

struct host host_describe(int cpu) {
    (void)cpu;
    struct host host = {"x86_64", .huge_pages = "never", .load = -1};
    OSVERSIONINFOW version = {sizeof version};
    RtlGetVersion(&version);
    bool is_wine = GetProcAddress(GetModuleHandleA("ntdll.dll"), "wine_get_version");
    text_append(host.kernel, sizeof host.kernel, "Windows %lu.%lu.%lu%s", version.dwMajorVersion,
                version.dwMinorVersion, version.dwBuildNumber, is_wine ? " (Wine)" : "");
    return host;
}

size_t usable_cpu_count(void) {
    DWORD_PTR own = 0, all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &own, &all);
    return own ? (size_t)__builtin_popcountll(own) : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

/* An allocation needs room under the commit limit, even if it is never touched. */
size_t available_memory(void) {
    MEMORYSTATUSEX status = {sizeof status};
    GlobalMemoryStatusEx(&status);
    return size_min(status.ullAvailPhys, status.ullAvailPageFile);
}
