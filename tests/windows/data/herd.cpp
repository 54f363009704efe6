// A program and, with IN_DLL, its library. Two threads write to one struct. It includes
// no header of the system, so that clang-cl can build it without Microsoft's SDK.
#include <cacheduel/profile.h>
#include <stddef.h>

struct Beast {
    int hunger;
    char pedigree[188];
};

enum { HERD = 30000, STEPS = 200000, FRAMES = 5 };

#ifdef IN_DLL

extern "C" __declspec(dllexport) Beast *breed() {
    return new Beast[HERD]();
}

extern "C" __declspec(dllexport) void starve(Beast *herd) {
    for (int i = 0; i < HERD; i++) {
        herd[i].hunger++;
    }
}

#else

extern "C" {
__declspec(dllimport) Beast *breed();
__declspec(dllimport) void starve(Beast *herd);
__declspec(dllimport) void *CreateThread(void *, size_t, unsigned (*)(void *), void *, unsigned,
                                         void *);
__declspec(dllimport) unsigned WaitForSingleObject(void *, unsigned);
}

struct alignas(64) Tally {
    volatile int births, deaths;
} tally;

static unsigned count_deaths(void * /*unused*/) {
    for (int i = 0; i < STEPS; i++) {
        tally.deaths = i;
    }
    return 0;
}

int main() {
    Beast *herd = breed();
    for (int frame = 0; frame < FRAMES; frame++) {
        starve(herd);
        void *other = CreateThread(nullptr, 0, count_deaths, nullptr, 0, nullptr);
        for (int i = 0; i < STEPS; i++) {
            tally.births = i;
        }
        WaitForSingleObject(other, ~0U);
        CD_FRAME();
    }
    return herd->hunger != FRAMES;
}

#endif
