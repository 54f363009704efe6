/* What traced code writes as it runs, and the notes that tell a reader what that means.
 *
 * It appends a record of two 64-bit words to its thread's buffer for each event. An event is a run
 * of nearby accesses through the same registers, or else one access of a special kind, which has
 * further words behind its record. Records are all alike, so that their reader has nothing to
 * mispredict:
 *
 *     48 bits of the address | 48 bits of the note's address | 32 bits of a loaded pointer
 *
 * Notes lie in the module's code. */
#ifndef HARNESS_BASE_TRACE_FORMAT_H
#define HARNESS_BASE_TRACE_FORMAT_H

#include <stdint.h>
#include <string.h>

enum {
    RECORD_WORDS = 2,
    NOTE_BYTE = 6, /* each part is written whole, and then cut short by the next */
    POINTER_BYTE = 12,
    LONGEST_EVENT = 64, /* in bytes, from its lowest access to the end of its highest */
    /* Traced code may write this many words past the limit of its buffer before it looks again. */
    SLACK_WORDS = 640,
};

#define ADDRESS_MASK (UINT64_MAX >> 16)

static inline uint64_t address_in_record(const uint64_t *record) {
    return record[0] & ADDRESS_MASK;
}

/* Below 16 bits of something else. */
static inline uint64_t note_bits_in_record(const uint64_t *record) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)record + NOTE_BYTE, sizeof bits);
    return bits;
}

/* Unless the event loads one, its low 16 bits are zero and the others are anything. */
static inline uint32_t pointer_in_record(const uint64_t *record) {
    uint32_t bits = 0;
    memcpy(&bits, (const char *)record + POINTER_BYTE, sizeof bits);
    return bits;
}

/* A program that is built for `profile` also records a mark before each call and after it, and
 * where an exception lands. A mark has the stack pointer for its address, and one of these added to
 * that of its note. The note of a call is an access_note with nothing but its `code`. */
enum { CALL_MARK = 2, RETURN_MARK = 6 };

#define MARK_BIT ((uint64_t)CALL_MARK << 8 * NOTE_BYTE)
#define RETURN_BIT ((uint64_t)(RETURN_MARK - CALL_MARK) << 8 * NOTE_BYTE)

enum block_ending { ENDS_PLAINLY, ENDS_IN_BRANCH, ENDS_INDIRECTLY };

/* After each kind: its further words. */
enum event_kind {
    EVENT_PLAIN,
    EVENT_PREFETCH,
    EVENT_NONE,       /* for a block that is only counted */
    EVENT_RANGE,      /* how many elements */
    EVENT_TWO_RANGES, /* how many elements; the start of a second range, which is read */
    EVENT_BIT_LANES,  /* a mask with a bit for each lane; from INDICES_WORD, any indices */
    EVENT_SIGN_LANES, /* a vector whose signs are the mask; the same */
};

enum { INDICES_WORD = RECORD_WORDS + 4, LONGEST_RECORD = INDICES_WORD + 8 };

/* It lies at a multiple of 8 bytes, and its access notes follow it. */
struct event_note {
    uint8_t kind, access_count;
    uint8_t words; /* of its record and all that is behind that */
    uint8_t loads_pointer;
    int16_t displacement; /* of its address from the pointer that it goes through */
    uint8_t lanes, index_bytes, index_scale;

    /* These are 0 unless it is the first event of its basic block. */
    uint8_t instructions, atomics, ending;
    uint32_t block_bytes; /* of that block's notes; those that it falls through to come next */
};

struct access_note {
    int32_t code;   /* from this field to the instruction */
    uint8_t offset; /* from the event's address */
    uint8_t bytes;  /* of an element, if it has several */
    uint16_t is_store;
};

/* A thread's place in its buffer lies in words that the GNU C library reserves in each thread's
 * control block and does not use. Thread-local variables would keep a plugin from loading, or cost
 * a call. These are offsets from the thread pointer. */
enum { AARCH64_PLACE = 8, AARCH64_STATE = 15, LINUX_X86_WORDS = 0x100 };

/* On Windows they are the last of the 64 slots that TlsAlloc gives out of that block. */
enum { FIRST_TLS_SLOT = 59, TLS_SLOTS = 5, WINDOWS_X86_WORDS = 0x1480 + 8 * FIRST_TLS_SLOT };

/* From the first of those words. */
enum {
    X86_CURSOR = 0,
    X86_LIMIT = 8,
    X86_BORROWED = 16, /* the values of the two registers that tracing works in */
    X86_STATE = 32,
};

/* On aarch64 there is only one such word. The limit is rounded down to a multiple of 256 bytes, and
 * is always so near the cursor that its low bits will do:
 *
 *     bits 3 to 47 of the cursor | bits 8 to 18 of the limit | a byte for the state */
enum { CURSOR_SHIFT = 3, CURSOR_BITS = 45, LIMIT_SHIFT = 8, LIMIT_BITS = 11 };

/* A signal handler runs untraced unless it finds its thread idle. */
enum thread_state {
    THREAD_IDLE,
    THREAD_RECORDING,
    THREAD_NESTED, /* and a handler has called setjmp, so a longjmp may stay within that handler */
};

/* What traced code needs from runtime/. */
#define TRACING_SYMBOL "cd_is_tracing"
#define REFILL_SYMBOL "cd_refill"
/* Ends the name of a function's traced twin. */
#define TWIN_ENDING ".traced"
/* And on Windows that of what lies behind the twin. */
#define NOTES_ENDING ".notes"

#endif
