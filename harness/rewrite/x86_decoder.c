#include "rewrite/x86_decoder.h"

#include "base/storage.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

/* --- Registers. */

static const char *const register_names[][4] = {
    [RAX] = {"rax", "eax", "ax", "al"}, {"rcx", "ecx", "cx", "cl"},
    {"rdx", "edx", "dx", "dl"},         {"rbx", "ebx", "bx", "bl"},
    {"rsp", "esp", "sp", "spl"},        {"rbp", "ebp", "bp", "bpl"},
    {"rsi", "esi", "si", "sil"},        {"rdi", "edi", "di", "dil"},
    {"r8", "r8d", "r8w", "r8b"},        {"r9", "r9d", "r9w", "r9b"},
    {"r10", "r10d", "r10w", "r10b"},    {"r11", "r11d", "r11w", "r11b"},
    {"r12", "r12d", "r12w", "r12b"},    {"r13", "r13d", "r13w", "r13b"},
    {"r14", "r14d", "r14w", "r14b"},    {"r15", "r15d", "r15w", "r15b"}};

const char *x86_register_name(int number) {
    return register_names[number][0];
}

const char *x86_low_register_name(int number) {
    return register_names[number][1];
}

struct general_register x86_register_at(const char *text) {
    char name[8] = "";
    for (size_t i = 0; *text == '%' && i + 1 < sizeof name && isalnum((unsigned char)text[i + 1]);
         i++) {
        name[i] = (char)tolower((unsigned char)text[i + 1]);
    }
    if (name[1] == 'h' && !name[2]) { /* ah is part of rax, as al is */
        name[1] = 'l';
    }
    for (int number = RAX; *name && name[1] != 'm' && number <= R15; number++) {
        for (size_t part = 0; part < 4; part++) {
            if (strcmp(name, register_names[number][part]) == 0) {
                return (struct general_register){number, (size_t)8 >> part};
            }
        }
    }
    return (struct general_register){0};
}

/* 0 unless the text starts with a vector register. */
static size_t vector_bytes(const char *text) {
    return text_matches(text, "%xmm*")   ? 16
           : text_matches(text, "%ymm*") ? 32
           : text_matches(text, "%zmm*") ? 64
           : text_matches(text, "%mm*")  ? 8
                                         : 0;
}

static size_t widest_vector(const struct statement *statement) {
    size_t widest = 0;
    for (size_t i = 0; i < statement->count; i++) {
        widest = size_max(widest, vector_bytes(statement->operands[i]));
    }
    return widest;
}

static register_set registers_in(const char *text) {
    register_set found = 0;
    for (; (text = strchr(text, '%')); text++) {
        found |= only_register(x86_register_at(text).number);
    }
    return found;
}

/* --- How many bytes a memory operand has. AT&T syntax leaves that to the instruction's name. */

struct sized_names {
    const char *names;
    size_t bytes;
};

/* Of the first row that matches, or 0. */
#define BYTES_BY_NAME(name, table) bytes_by_name(name, table, COUNT_OF(table))

static size_t bytes_by_name(const char *name, const struct sized_names *table, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (text_matches(name, table[i].names)) {
            return table[i].bytes;
        }
    }
    return 0;
}

/* Of a suffix, or of the letter that vector instructions have for a kind of integer. */
static size_t bytes_of_letter(char letter) {
    return letter == 'b' ? 1 : letter == 'w' ? 2 : letter == 'l' || letter == 'd' ? 4 : 8;
}

static char last_letter(const char *name) {
    return name[strlen(name) - 1];
}

/* Of the type at the start of the text, in a name such as cvtps2pd. */
static size_t converted_element(const char *type) {
    static const struct sized_names types[] = {{"pd* sd* qq* uqq*", 8},
                                               {"ph* sh* w* uw* bf16*", 2}};
    size_t bytes = BYTES_BY_NAME(type, types);
    return bytes ? bytes : 4;
}

/* Of one element of its source. Vector names are passed without their v. */
static size_t element_bytes(const char *name) {
    static const struct sized_names types[] = {
        {"*pd *sd *q *64 *64x2 *qb", 8}, {"*ph *sh *w *16", 2}, {"*b *8", 1}};
    if (text_matches(name, "cvt*")) {
        return converted_element(name + strlen("cvt") + (name[3] == 't'));
    }
    size_t bytes = text_matches(name, "pmaxsd pminsd pabsd pdp*") ? 4 : BYTES_BY_NAME(name, types);
    return bytes ? bytes : 4;
}

static size_t conversion_bytes(const char *name, size_t widest, bool is_destination) {
    const char *source = name + strlen("cvt") + (name[3] == 't');
    size_t from = converted_element(source), to = converted_element(strrchr(name, '2') + 1);
    if (text_matches(source, "si* usi*")) {
        return last_letter(name) == 'q' ? 8 : 4;
    }
    if (*source == 's') {
        return from;
    }
    if (is_destination || from <= to) {
        return text_matches(name, "cvtpi* *ps2pi")
                   ? 8
                   : widest * size_min(from, to) / size_max(from, to);
    }
    /* Only a suffix tells which source it narrows into an xmm register. */
    return widest > 16 || last_letter(name) == 'z' ? 64 : last_letter(name) == 'y' ? 32 : 16;
}

static size_t vector_operand_bytes(const struct statement *statement, size_t index) {
    static const struct sized_names parts[] = {
        {"pbroadcastb pinsrb pextrb", 1},
        {"pbroadcastw pinsrw pextrw movw", 2},
        {"pbroadcastd pinsrd pextrd movd insertps extractps", 4},
        {"pbroadcastq pinsrq pextrq movq movlp* movhp* *32x2", 8},
        {"*f128 *i128 *32x4 *64x2", 16},
        {"*32x8 *64x4", 32}};
    static const struct sized_names scalars[] = {{"*sh", 2}, {"*ss", 4}, {"*sd", 8}};
    const char *name = statement->name + (*statement->name == 'v');
    size_t widest = widest_vector(statement);
    if (strstr(statement->operands[index], "{1to")) {
        return size_max(element_bytes(name), text_matches(name, "packss* packus* dpbf16*") ? 4 : 2);
    }
    if (text_matches(name, "cvt*") && strchr(name, '2') && !text_matches(name, "cvtne2*")) {
        return conversion_bytes(name, widest, index + 1 == statement->count);
    }
    if (text_matches(name, "pmov*")) {
        size_t from = bytes_of_letter(name[strlen(name) - 2]),
               to = bytes_of_letter(last_letter(name));
        return widest * size_min(from, to) / size_max(from, to);
    }
    if (text_matches(name, "psll* psrl* psra*") && index == 0 && name[4] != 'v') {
        return size_min(widest, 16); /* the count */
    }
    if (text_matches(name, "movddup") && widest == 16) {
        return 8;
    }
    size_t bytes = text_matches(name, "perm2* shuf*") ? 0 : BYTES_BY_NAME(name, parts);
    bytes = bytes || *name == 'p' ? bytes : BYTES_BY_NAME(name, scalars);
    return bytes ? bytes : widest ? widest : 16;
}

static size_t scalar_operand_bytes(const struct statement *statement) {
    static const struct sized_names fixed[] = {{"set*", 1},
                                               {"*cw *stsw", 2},
                                               {"*mxcsr", 4},
                                               {"call* jmp* push pop cmpxchg8b", 8},
                                               {"fldt fstpt fb*", 10},
                                               {"cmpxchg16b", 16},
                                               {"*env* *save* *rstor*", LONGEST_EVENT}};
    const char *name = statement->name;
    size_t bytes = BYTES_BY_NAME(name, fixed);
    if (bytes) {
        return bytes;
    }
    if (*name == 'f') {
        size_t real = last_letter(name) == 's' ? 4 : 8;
        return name[1] == 'i' && !text_matches(name, "fildll fist*ll *q") ? real / 2 : real;
    }
    if (text_matches(name, "movz* movs*")) {
        return name[4] == 'x' ? 4 : bytes_of_letter(name[4]);
    }
    /* A shift's count may be in a register of another size. */
    bool goes_by_suffix = text_matches(name, "crc32* kmov* sal* sar* shl* shr* ro* rc*") &&
                          !text_matches(name, "*x *xl *xq shld* shrd*");
    for (size_t i = 0; i < statement->count && !goes_by_suffix; i++) {
        bytes = size_max(bytes, x86_register_at(statement->operands[i]).bytes);
    }
    return bytes ? bytes : bytes_of_letter(last_letter(name));
}

/* --- Memory operands. */

static bool is_memory(const char *operand) {
    return !strchr("${", *operand) && (*operand != '%' || strchr(operand, ':'));
}

static bool is_number(const char *text, long *number) {
    char *end = NULL;
    *number = strtol(text, &end, 0);
    return !*end;
}

/* Compilers write 8, name, name+8 or 8+name. */
static void split_displacement(struct address *address, char *text) {
    char *end = NULL, *sign = text + strcspn(text, "+-");
    long leading = strtol(text, &end, 0), trailing = 0;
    address->symbol = text;
    if (!*end || (end > text && *end == '+')) {
        address->symbol = end + (*end == '+');
        address->displacement = leading;
    } else if (sign > text && is_number(sign, &trailing)) {
        *sign = '\0';
        address->displacement = trailing;
    }
}

/* Takes a vector of indices out of the address, into the operand. */
static void read_address(struct memory_operand *operand, const char *text, struct arena *arena) {
    struct address *address = &operand->address;
    address->is_thread_local = text_matches(text, "%fs:*");
    text = *text == '%' ? strchr(text, ':') + 1 : text;
    char *copy = arena_format(arena, "%.*s", (int)strcspn(text, "{"), text);
    char *open = strrchr(copy, '(');
    address->registers = "";
    if (open && strchr("%, ", open[1])) {
        struct statement parts = split_statement(
            arena_format(arena, "_ %.*s", (int)strcspn(open + 1, ")"), open + 1), arena);
        const char *base = text_or(parts.operands[0], ""), *index = text_or(parts.operands[1], "");
        address->base = x86_register_at(base).number;
        address->index = x86_register_at(index).number;
        address->registers = arena_format(arena, "%s", open);
        address->scale = strtol(text_or(parts.operands[2], "1"), NULL, 0);
        if (vector_bytes(index)) {
            operand->indices = index;
            operand->index_scale = (size_t)address->scale;
            address->registers = *base ? arena_format(arena, "(%s)", base) : "";
        }
        *open = '\0';
    }
    split_displacement(address, copy);
}

struct address x86_address_of(const char *operand, struct arena *arena) {
    struct memory_operand read = {0};
    read_address(&read, operand, arena);
    return read.address;
}

struct address x86_address_in(int base, struct arena *arena) {
    return (struct address){base, 0, arena_format(arena, "(%%%s)", x86_register_name(base)), ""};
}

static void find_direction(struct memory_operand *operand, const struct statement *statement,
                           size_t index) {
    const char *name = statement->name;
    if (statement->count == 1) {
        bool only_writes = text_matches(name, "set* pop* fst* fist* fnst* fbstp *stmxcsr *save*");
        operand->reads = !only_writes;
        operand->writes =
            only_writes || text_matches(name, "inc* dec* neg* not* sa* sh* ro* rc* cmpxchg*");
        return;
    }
    bool only_tests = text_matches(name, "cmp cmpb cmpw cmpl cmpq test* bt btw btl btq");
    operand->writes = (index + 1 == statement->count && !only_tests) || text_matches(name, "xchg*");
    operand->reads =
        !operand->writes || !(widest_vector(statement) || text_matches(name, "mov* kmov*"));
}

/* Gathers, scatters and masked moves touch only some of their lanes. */
static void find_lanes(struct memory_operand *operand, const struct statement *statement,
                       struct arena *arena) {
    const char *name = statement->name, *last = statement->operands[statement->count - 1];
    const char *bits = strstr(last, "{%k");
    if (!operand->indices && !text_matches(name, "vmaskmovp* vpmaskmov*") &&
        !(bits && text_matches(name, "vmovdq* vmovap* vmovup*"))) {
        return;
    }
    operand->kind = bits ? EVENT_BIT_LANES : EVENT_SIGN_LANES;
    operand->mask =
        bits ? arena_format(arena, "%.3s", bits + 1) : statement->operands[!operand->indices];
    operand->bytes = element_bytes(name);
    operand->lanes = widest_vector(statement) / operand->bytes;
    if (operand->indices) {
        operand->index_bytes = text_matches(name, "*gatherq* *scatterq*") ? 8 : 4;
        operand->lanes =
            size_min(operand->lanes, vector_bytes(operand->indices) / operand->index_bytes);
    }
}

static void add_written_operand(struct instruction *instruction, const struct statement *statement,
                                size_t index, struct arena *arena) {
    const char *name = statement->name, *text = statement->operands[index];
    text += *text == '*';
    /* The linker may well remove an access to the loader's tables. */
    if (!is_memory(text) || text_matches(name, "lea* nop* movabs* clflush* clwb cldemote ud1*") ||
        text_matches(text_or(strrchr(text, '"'), text),
                     "*@GOT* *@got* *@TLS* *@tls* %gs:* .refptr.* " IMPORT_PREFIX "*")) {
        return;
    }
    struct memory_operand *operand = &instruction->memory[instruction->memory_count++];
    read_address(operand, text, arena);
    if (text_matches(name, "prefetch*")) {
        operand->kind = EVENT_PREFETCH;
        operand->bytes = operand->reads = 1;
        return;
    }
    bool is_vector = (widest_vector(statement) || text_matches(name, "v* cvt*")) &&
                     !text_matches(name, "*mxcsr");
    operand->bytes =
        is_vector ? vector_operand_bytes(statement, index) : scalar_operand_bytes(statement);
    find_direction(operand, statement, index);
    find_lanes(operand, statement, arena);
    struct general_register result = x86_register_at(statement->operands[statement->count - 1]);
    operand->loaded_pointer =
        text_matches(name, "mov movq cmov*") && result.bytes == 8 ? result.number : 0;
    instruction->is_atomic |= text_matches(name, "xchg*");
}

static struct memory_operand *add_implied_operand(struct instruction *instruction, int base,
                                                  size_t bytes, bool writes, struct arena *arena) {
    struct memory_operand *operand = &instruction->memory[instruction->memory_count++];
    *operand =
        (struct memory_operand){EVENT_PLAIN, x86_address_in(base, arena), bytes, !writes, writes};
    return operand;
}

static void add_stack_operand(struct instruction *instruction, const char *name,
                              struct arena *arena) {
    bool pushes = text_matches(name, "push* call*");
    if (text_matches(name, "leave*")) {
        add_implied_operand(instruction, RBP, 8, false, arena);
    } else if (pushes || text_matches(name, "pop popq popf* ret*")) {
        add_implied_operand(instruction, RSP, 8, pushes, arena)->address.displacement =
            pushes ? -8 : 0;
        instruction->adjusted = RSP;
        instruction->adjustment = pushes ? -8 : 8;
    }
}

static bool is_string_instruction(const struct statement *statement) {
    return text_matches(statement->name, "movs* stos* lods* cmps* scas*") &&
           strlen(statement->name) <= 5 && !widest_vector(statement) &&
           !text_matches(statement->name, "movsx");
}

/* Of a repeated comparison only the first element is known to be read. */
static void add_string_operands(struct instruction *instruction, const char *name, bool repeats,
                                struct arena *arena) {
    size_t bytes = bytes_of_letter(last_letter(name));
    bool writes = text_matches(name, "movs* stos*"),
         has_source = text_matches(name, "movs* cmps* lods*");
    if (writes && repeats) {
        struct memory_operand *range = add_implied_operand(instruction, RDI, bytes, true, arena);
        range->kind = has_source ? EVENT_TWO_RANGES : EVENT_RANGE;
        range->count = RCX;
        range->second = has_source ? RSI : 0;
        return;
    }
    if (has_source) {
        add_implied_operand(instruction, RSI, bytes, false, arena);
    }
    if (!text_matches(name, "lods*")) {
        add_implied_operand(instruction, RDI, bytes, writes, arena);
    }
}

/* --- The rest of an instruction. */

static void find_changed_registers(struct instruction *instruction,
                                   const struct statement *statement) {
    const register_set implied = only_register(R8) - only_register(RAX);
    const char *name = statement->name;
    const char *last = statement->count > 0 ? statement->operands[statement->count - 1] : "";
    long amount = 0;
    if (text_matches(name, "addq subq") && x86_register_at(last).number &&
        *statement->operands[0] == '$' && is_number(statement->operands[0] + 1, &amount)) {
        instruction->adjusted = x86_register_at(last).number;
        instruction->adjustment = *name == 'a' ? amount : -amount;
    } else if (statement->count == 0 || is_string_instruction(statement) ||
               text_matches(name, "xchg* xadd* cmpxchg* mulx* *pcmpistr* *pcmpestr*") ||
               (statement->count == 1 && text_matches(name, "mul* imul* div* idiv*"))) {
        instruction->overwritten = instruction->named | implied;
    } else if (!text_matches(name, "cmp* test* push*")) {
        instruction->overwritten = only_register(x86_register_at(last).number);
    }
}

static enum flow flow_of(const char *name) {
    /* Branches of short reach, and whatever may use r8 to r11 without naming them. */
    if (text_matches(name,
                     "loop* jrcxz jecxz xbegin sys* int* in inb inw inl out* vmcall vmmcall encl* "
                     "iret* lret* ljmp* lcall* wrfsbase* enter*")) {
        return FLOW_OPAQUE;
    }
    return text_matches(name, "call*")          ? FLOW_CALL
           : text_matches(name, "jmp*")         ? FLOW_JUMP
           : *name == 'j'                       ? FLOW_BRANCH
           : text_matches(name, "ret* ud2 hlt") ? FLOW_END
                                                : FLOW_ON;
}

/* What writes only some flags leaves the others in use. */
static enum flag_use flag_use_of(const struct instruction *instruction, const char *name) {
    if (instruction->flow == FLOW_BRANCH ||
        text_matches(name, "set* *cmov* adc* adox* sbb* rcl* rcr* lahf pushf* cmc ccmp* ctest*")) {
        return FLAGS_READ;
    }
    size_t stem = strlen(name) - (strchr("bwlq", last_letter(name)) && !text_matches(name, "sub"));
    bool overwrites = text_matches(format_word("%.*s", (int)stem, name).text,
                                   "cmp test add sub and or xor neg *comiss *comisd");
    return overwrites && !strstr(instruction->text, "{nf}") ? FLAGS_OVERWRITTEN : FLAGS_UNUSED;
}

/* NULL if it is computed. A call through the loader's table counts as direct. */
static const char *target_of(const char *operand, struct arena *arena) {
    const char *symbol = operand + (*operand == '*');
    if (*operand == '"') { /* Microsoft's names have @ in them */
        return arena_format(arena, "%.*s", (int)(strrchr(operand, '"') + 1 - operand), operand);
    }
    if (text_starts_with(operand, "*" IMPORT_PREFIX)) {
        symbol += strlen(IMPORT_PREFIX);
        return arena_format(arena, "%.*s", (int)strcspn(symbol, "("), symbol);
    }
    return symbol == operand || strstr(symbol, "@GOTPCREL")
               ? arena_format(arena, "%.*s", (int)strcspn(symbol, "@"), symbol)
               : NULL;
}

const char *x86_skip_prefixes(const char *text) {
    for (;;) {
        text += strspn(text, " \t;");
        size_t length = strcspn(text, " \t;");
        if (!text_matches(
                format_word("%.*s", (int)length, text).text,
                "lock rep repe repz repne repnz notrack bnd xacquire xrelease data16 addr32 "
                "rex64 rex.W cs ds {*")) {
            return text;
        }
        text += length;
    }
}

bool x86_is_prefix(const char *statement) {
    return !*x86_skip_prefixes(statement);
}

const char *x86_decode(struct instruction *instruction, struct arena *arena) {
    const char *text = instruction->text, *bare = x86_skip_prefixes(text);
    struct statement statement = split_statement(bare, arena);
    const char *name = statement.name;
    /* Only inline assembly has capitals, whose meaning the tables here would miss. */
    bool is_known = *name && name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")] == '\0';
    instruction->flow = is_known ? flow_of(name) : FLOW_OPAQUE;
    instruction->lasts_until_call = text_matches(text, "*@tlsgd* *@tlsld* *@TLSGD* *@TLSLD*");
    if (instruction->flow == FLOW_OPAQUE) {
        return NULL;
    }
    instruction->flags = flag_use_of(instruction, name);
    instruction->is_atomic = bare > text && strstr(text, "lock");
    instruction->is_landing_mark = text_matches(name, "endbr64");
    instruction->named = registers_in(bare);
    instruction->takes_word_from_vector =
        statement.count == 2 && text_matches(name, "movq vmovq") &&
        vector_bytes(statement.operands[0]) && x86_register_at(statement.operands[1]).number;
    find_changed_registers(instruction, &statement);
    bool has_target = instruction->flow != FLOW_ON && instruction->flow != FLOW_END;
    if (has_target && statement.count == 1) {
        instruction->target = target_of(statement.operands[0], arena);
    }
    if (is_string_instruction(&statement)) {
        add_string_operands(instruction, name, bare > text, arena);
        return NULL;
    }
    for (size_t i = 0;
         i < statement.count && !instruction->target && instruction->memory_count == 0; i++) {
        add_written_operand(instruction, &statement, i, arena);
    }
    if (text_matches(name, "*maskmovdqu")) {
        add_implied_operand(instruction, RDI, 16, true, arena);
    }
    add_stack_operand(instruction, name, arena);
    return NULL;
}
