#include "race/catalog/user_duel.h"

#include "base/names.h"
#include "patterns/trial.h"

#include <math.h>
#include <stdlib.h>

struct run {
    struct cd_duel duel; /* first, so that the case's calls lead back here */
    const struct workload_context *context;
    struct cd_case functions;
    void *state;

    struct word phases[PHASE_LIMIT - 1];
    size_t phase_count;

    struct observer *observer; /* while the case answers */
    struct answer answers[ANSWER_LIMIT];
    size_t answer_count, latest_answer;
};

static struct run *run_of(struct cd_duel *duel) {
    return (struct run *)duel;
}

static _Noreturn void stop(struct cd_duel *duel, const char *why, bool is_failure) {
    run_of(duel)->context->report->stop(text_or(why, "it gave no reason"), is_failure);
    abort();
}

#define REFUSE(run, ...)                                                                           \
    do {                                                                                           \
        describe_failure((run)->context->fault, __VA_ARGS__);                                      \
        stop(&(run)->duel, (run)->context->fault->text, true);                                     \
    } while (0)

static _Noreturn void refuse_parameter(struct run *run, const char *name) {
    const struct workload *workload = run->context->trial->workload;
    struct choices choices = {0};
    for (size_t i = 0; i < workload->parameter_count; i++) {
        choices_add(&choices, workload->parameters[i].name);
    }
    struct failure unknown;
    choose(&choices, "parameter", name, NULL, &unknown);
    REFUSE(run, "cd_parameter was given a name that has no CD_PARAMETER: %s", unknown.text);
}

static double find_parameter(struct cd_duel *duel, const char *name) {
    struct run *run = run_of(duel);
    const struct trial *trial = run->context->trial;
    size_t index = parameter_index(trial->workload, name);
    if (index >= trial->workload->parameter_count) {
        refuse_parameter(run, text_or(name, ""));
    }
    if (trial->workload->parameters[index].counts_threads) {
        run->context->report->asked_for_threads = true;
    }
    return trial->values[index];
}

static void check_name(struct run *run, const char *what, const char *name) {
    if (!name || !*name || strlen(name) >= sizeof(struct word)) {
        REFUSE(run, "%s needs a name of 1 to %zu characters", what, sizeof(struct word) - 1);
    }
}

static void enter_phase(struct cd_duel *duel, const char *name) {
    struct run *run = run_of(duel);
    size_t index = 0;
    while (index < run->phase_count && !text_equal(run->phases[index].text, name)) {
        index++;
    }
    if (index == COUNT_OF(run->phases)) {
        REFUSE(run, "a case can name at most %zu phases, and '%.63s' is one more", index,
               text_or(name, ""));
    }
    if (index == run->phase_count) {
        check_name(run, "a phase", name);
        run->phases[run->phase_count++] = word_from(name);
    }
    begin_phase(run->context, name);
}

static struct answer *find_answer(struct run *run, const char *name, enum cd_answer_type type) {
    /* A case that answers item by item goes through its names in turn. */
    for (size_t step = 0; step < run->answer_count; step++) {
        size_t index = run->latest_answer + step;
        index -= index < run->answer_count ? 0 : run->answer_count;
        if (text_equal(run->answers[index].name.text, name)) {
            run->latest_answer = index;
            return &run->answers[index];
        }
    }
    check_name(run, "an answer", name);
    if (run->answer_count == ANSWER_LIMIT) {
        REFUSE(run, "a case can give at most %d names to its answers, and '%s' is one more",
               ANSWER_LIMIT, name);
    }
    struct answer *answer = &run->answers[run->answer_count++];
    answer->name = word_from(name);
    answer->type = type;
    answer->values.used = 0;
    return answer;
}

/* So that numbers which are equal have the same bits: both zeros, and all NaNs. */
static void make_canonical(void *values, enum cd_answer_type type, size_t count) {
    for (float *value = values; type == CD_FLOATS && count > 0; value++, count--) {
        *value = isnan(*value) ? NAN : *value == 0 ? 0 : *value;
    }
    for (double *value = values; type == CD_DOUBLES && count > 0; value++, count--) {
        *value = isnan(*value) ? NAN : *value == 0 ? 0 : *value;
    }
}

static void add_answer(struct cd_duel *duel, const char *name, enum cd_answer_type type,
                       const void *values, size_t count) {
    struct run *run = run_of(duel);
    if (!run->observer) {
        REFUSE(run,
               "it gave the answer '%.63s' outside its `answer` function. Keep the result in "
               "the state, and give it there",
               text_or(name, ""));
    }
    if (count == 0 || run->observer->discards) {
        return;
    }
    struct answer *answer = find_answer(run, name, type);
    if (answer->type != type) {
        REFUSE(run, "it gave the answer '%s' as %s and as %s; give each a name of its own", name,
               answer_type_name(answer->type), answer_type_name(type));
    }
    if (!values || count > PTRDIFF_MAX / 64) {
        REFUSE(run, "it gave the answer '%s' as %s", name,
               values ? "a negative number of values" : "a null pointer");
    }
    size_t bytes = count * answer_value_bytes(type);
    make_canonical(memcpy(buffer_append(&answer->values, bytes), values, bytes), type, count);
}

static void *make_world(const struct trial *trial) {
    (void)trial;
    return NULL;
}

static void *open_run(const struct workload_context *context) {
    const struct trial *trial = context->trial;
    struct run *run = must_allocate(1, sizeof *run);
    run->duel = (struct cd_duel){.size = trial->n,
                                 .seed = trial->seed,
                                 .random_state = trial->seed,
                                 .parameter = find_parameter,
                                 .answer = add_answer,
                                 .stop = stop};
    run->context = context;
    run->functions = *functions_of(context->variant);
    run->state = run->functions.create ? run->functions.create(&run->duel) : NULL;
    context->report->lacks_state = !run->state;
    return run;
}

/* The input is in the case's state, which has room for that of one frame. */
static size_t prepare(void *opaque, size_t wanted) {
    struct run *run = opaque;
    if (!run->functions.prepare) {
        return wanted;
    }
    run->functions.prepare(run->state, &run->duel);
    return 1;
}

static bool play(void *opaque, size_t frames) {
    struct run *run = opaque;
    /* The first frame is never in a sample that matters, and has its phases checked. */
    run->duel.begin_phase = run->context->hooks || run->duel.frame == 0 ? enter_phase : NULL;
    for (; frames > 0; frames--, run->duel.frame++) {
        run->functions.frame(run->state, &run->duel);
    }
    run->duel.begin_phase = NULL;
    return true;
}

static void observe_run(void *opaque, struct observer *observer) {
    struct run *run = opaque;
    run->answer_count = run->latest_answer = 0;
    if (run->functions.answer) {
        /* A case that is observed must go on as one that is not. */
        uint64_t random_state = run->duel.random_state;
        run->observer = observer;
        run->duel.frame--;
        run->functions.answer(run->state, &run->duel);
        run->duel.frame++;
        run->observer = NULL;
        run->duel.random_state = random_state;
    }
    observe_answers(observer, run->answers, run->answer_count);
}

static void close_run(void *opaque) {
    struct run *run = opaque;
    if (run->functions.destroy) {
        run->functions.destroy(run->state);
    }
    for (size_t i = 0; i < ANSWER_LIMIT; i++) {
        buffer_free(&run->answers[i].values);
    }
    free(run);
}

const struct workload user_duel_workload = {
    .cost_is_unknown = true,
    .lacks_reference = true,
    .variants_are_unconfined = true,
    .make_world = make_world,
    .free_world = free,
    .open = open_run,
    .prepare = prepare,
    .play = play,
    .observe = observe_run,
    .close = close_run,
};

static void do_nothing(void *state, struct cd_duel *duel) {
    (void)state;
    (void)duel;
}

const struct cd_variant *empty_case(bool prepares) {
    static const struct cd_case functions[] = {{.frame = do_nothing},
                                               {.prepare = do_nothing, .frame = do_nothing}};
    static const struct cd_variant cases[] = {{.name = "empty", .operations = &functions[0]},
                                              {.name = "empty", .operations = &functions[1]}};
    return &cases[prepares];
}
