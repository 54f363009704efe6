#include "rewrite/library_calls.h"

#include "base/storage.h"
#include "base/text.h"

#define QUOTED(start, rest) "\"" start rest "@Z\""
// clang-format off
#define MICROSOFT_OPERATORS(allocates, frees) \
    QUOTED(allocates, "@YAPEAX_K") " " QUOTED(allocates, "@YAPEAX_KW4align_val_t@std@@") " " \
    QUOTED(allocates, "@YAPEAX_KAEBUnothrow_t@std@@") " " \
    QUOTED(frees, "@YAXPEAX") " " QUOTED(frees, "@YAXPEAXW4align_val_t@std@@") " " \
    QUOTED(frees, "@YAXPEAX_K") " " QUOTED(frees, "@YAXPEAX_KW4align_val_t@std@@")
// clang-format on

/* In a mangled name, size_t is m on Linux and y on Windows. */
bool is_allocator(const char *symbol, const struct machine *machine) {
    return text_matches(symbol, "malloc calloc realloc free _ZdlPv _ZdaPv _ZdlPvSt11align_val_t "
                                "_ZdaPvSt11align_val_t") ||
           text_matches(
               symbol,
               machine->is_for_windows
                   ? "_aligned_malloc _aligned_realloc _aligned_free VirtualAlloc VirtualFree "
                     "HeapAlloc HeapReAlloc HeapFree "
                     "_Znwy _Znay _ZnwyRKSt9nothrow_t _ZnayRKSt9nothrow_t "
                     "_ZnwySt11align_val_t _ZnaySt11align_val_t _ZdlPvy _ZdaPvy "
                     "_ZdlPvySt11align_val_t _ZdaPvySt11align_val_t " MICROSOFT_OPERATORS(
                         "??2", "??3") " " MICROSOFT_OPERATORS("??_U", "??_V")
                   : "aligned_alloc memalign posix_memalign mmap mmap64 munmap madvise "
                     "_Znwm _Znam _ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t "
                     "_ZnwmSt11align_val_t _ZnamSt11align_val_t _ZdlPvm _ZdaPvm "
                     "_ZdlPvmSt11align_val_t _ZdaPvmSt11align_val_t");
}

/* Each starts at its first argument. A second range starts at its second. */
static const struct {
    const char *names;
    enum event_kind kind;
    bool writes;
    size_t length_argument;
    const char *extent;
} functions[] = {
    {"memcpy memmove mempcpy __memcpy_chk __memmove_chk __mempcpy_chk", EVENT_TWO_RANGES, true, 2},
    {"memset __memset_chk", EVENT_RANGE, true, 2},
    {"bzero explicit_bzero __explicit_bzero_chk", EVENT_RANGE, true, 1},
    {"strcpy stpcpy __strcpy_chk __stpcpy_chk", EVENT_TWO_RANGES, true,
     .extent = "cd_extent_of_strcpy"},
    {"memcmp bcmp __memcmpeq", EVENT_TWO_RANGES, .extent = "cd_extent_of_memcmp"},
    {"strcmp", EVENT_TWO_RANGES, .extent = "cd_extent_of_strcmp"},
    {"strncmp", EVENT_TWO_RANGES, .extent = "cd_extent_of_strncmp"},
    {"strlen", EVENT_RANGE, .extent = "cd_extent_of_strlen"},
    {"memchr", EVENT_RANGE, .extent = "cd_extent_of_memchr"},
    {"pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock pthread_rwlock_rdlock "
     "pthread_rwlock_wrlock pthread_rwlock_unlock pthread_spin_lock pthread_spin_unlock "
     "*EnterCriticalSection LeaveCriticalSection AcquireSRWLock* ReleaseSRWLock*",
     EVENT_PLAIN, true},
};

void add_library_accesses(struct instruction *call, const struct machine *machine,
                          struct arena *arena) {
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (text_matches(call->target, functions[i].names)) {
            bool is_lock = functions[i].kind == EVENT_PLAIN;
            size_t length = functions[i].length_argument;
            call->is_atomic = is_lock;
            call->memory[call->memory_count++] = (struct memory_operand){
                functions[i].kind,
                machine->address_in(machine->arguments[0], arena),
                is_lock ? sizeof(int) : 1,
                .reads = !functions[i].writes,
                .writes = functions[i].writes,
                .count = length ? machine->arguments[length] : 0,
                .second = functions[i].kind == EVENT_TWO_RANGES ? machine->arguments[1] : 0,
                .extent = functions[i].extent};
        }
    }
}
