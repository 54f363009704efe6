#include "frames.h"

enum { ACCOUNTS = 1 << 15 };

static struct account {
#ifdef CURED
    uint64_t gold, trades, last_trade, limit;
    char name[184], mail[184], guild[184];
#else
    uint64_t gold;
    char name[184];
    uint64_t trades;
    char mail[184];
    uint64_t last_trade;
    char guild[184];
    uint64_t limit;
#endif
} * accounts[ACCOUNTS];

static void set_up(void) {
    for (size_t i = 0; i < ACCOUNTS; i++) {
        accounts[i] = calloc(1, sizeof **accounts);
        accounts[i]->limit = i;
    }
}

static uint64_t frame(void) {
    uint64_t gold = 0;
    for (size_t i = 0; i < 2 * (size_t)ACCOUNTS; i++) {
        struct account *account = accounts[mix(i) % ACCOUNTS];
        account->trades++;
        account->last_trade = i;
        gold += account->gold += account->limit;
    }
    return gold;
}
