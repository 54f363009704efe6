/* The archetype store by itself, against a plain table. */
#include "base/random.h"
#include "squads/ecs_commands.h"
#include "support.h"

enum { SMALL = ECS_PREFAB + 1, LARGE, TAG, LIST, COMPONENTS, MOST = 300 };

struct large {
    uint32_t words[75];
};

static const struct ecs_type types[COMPONENTS] = {
    [SMALL] = {sizeof(uint32_t)},
    [LARGE] = {sizeof(struct large)},
    [LIST] = {ECS_BUFFER_SIZE(sizeof(uint32_t), 2), sizeof(uint32_t)}};

static struct test_allocator allocator;
static struct ecs ecs;

static void start(uint32_t version) {
    test_allocator_start(&allocator, 0);
    ecs_start(&ecs, &allocator.base, types, COMPONENTS, version);
}

static void finish(void) {
    ecs_release(&ecs);
    assert_int_equal(allocator.bytes, 0);
}

static size_t count_matches(ecs_mask all, ecs_mask none) {
    size_t count = 0;
    for (struct ecs_query q = ecs_query(&ecs, all, none); ecs_next_chunk(&q);) {
        count += q.chunk->count;
    }
    return count;
}

struct model {
    struct ecs_entity entity;
    bool alive;
    ecs_mask mask;
    uint32_t small, length;
};

static void change_at_random(struct model *it, struct random *random) {
    ecs_mask mask = (ecs_mask)random_below(random, 16) << SMALL;
    if (!it->alive) {
        *it = (struct model){.alive = true, .mask = mask};
        assert_true(ecs_spawn(&ecs, mask, &it->entity));
    } else if (random_chance(random, 0.1)) {
        ecs_destroy(&ecs, it->entity);
        it->alive = false;
    } else if (random_chance(random, 0.2)) {
        assert_true(ecs_change(&ecs, it->entity, mask, ~mask));
        *it = (struct model){it->entity, true, mask, mask & ECS_BIT(SMALL) ? it->small : 0,
                             mask & ECS_BIT(LIST) ? it->length : 0};
    } else if (it->mask & ECS_BIT(LIST)) {
        assert_true(ecs_append(&ecs, it->entity, LIST, &it->length));
        it->length++;
    } else if (it->mask & ECS_BIT(SMALL)) {
        *(uint32_t *)ecs_write(&ecs, it->entity, SMALL) = it->small = (uint32_t)random_bits(random);
    }
}

static void assert_matches(const struct model *it) {
    assert_int_equal(ecs_is_alive(&ecs, it->entity), it->alive);
    if (it->alive && it->mask & ECS_BIT(SMALL)) {
        assert_int_equal(*(const uint32_t *)ecs_read(&ecs, it->entity, SMALL), it->small);
    }
    if (it->alive && it->mask & ECS_BIT(LIST)) {
        const struct ecs_buffer *list = ecs_read(&ecs, it->entity, LIST);
        assert_int_equal(list->length, it->length);
        for (uint32_t i = 0; i < it->length; i++) {
            assert_int_equal(((const uint32_t *)ecs_elements(list))[i], i);
        }
    }
}

TEST(random_changes_keep_values_buffers_and_queries_right) {
    static struct model models[MOST];
    struct random random = {1};
    start(1);
    for (size_t step = 0; step < 400; step++) {
        for (size_t i = 0; i < 50; i++) {
            change_at_random(&models[random_below(&random, MOST)], &random);
        }
        size_t tagged_but_not_large = 0;
        for (const struct model *it = models; it < models + MOST; it++) {
            assert_matches(it);
            tagged_but_not_large +=
                it->alive && (it->mask & (ECS_BIT(TAG) | ECS_BIT(LARGE))) == ECS_BIT(TAG);
        }
        assert_int_equal(count_matches(ECS_BIT(TAG), ECS_BIT(LARGE)), tagged_but_not_large);
    }
    finish();
}

TEST(commands_wait_for_playback_and_skip_the_dead) {
    start(1);
    struct ecs_commands commands = {&ecs};
    struct ecs_entity prefab;
    struct ecs_entity doomed = {0};
    assert_true(ecs_spawn(&ecs, ECS_BIT(ECS_PREFAB) | ECS_BIT(SMALL), &prefab) &&
                ecs_spawn(&ecs, 0, &doomed));
    *(uint32_t *)ecs_write(&ecs, prefab, SMALL) = 42;
    ecs_defer_destroy(&commands, doomed);
    ecs_defer_instantiate(&commands, prefab); /* which takes the index of the dead one */
    ecs_defer_set(&commands, ECS_LATEST, TAG, NULL);
    ecs_defer_set(&commands, doomed, SMALL, &(uint32_t){7});
    assert_int_equal(count_matches(ECS_BIT(SMALL), 0), 0);
    assert_true(ecs_play_back(&commands));
    assert_int_equal(count_matches(0, 0), 1);
    assert_int_equal(count_matches(ECS_BIT(SMALL) | ECS_BIT(TAG), 0), 1);
    assert_int_equal(*(const uint32_t *)ecs_read(&ecs, (struct ecs_entity){doomed.index, 2}, SMALL),
                     42);
    ecs_commands_release(&commands);
    finish();
}

TEST(versions_tell_columns_apart_across_the_wrap) {
    start(UINT32_MAX - 2);
    struct ecs_entity entity;
    assert_true(ecs_spawn(&ecs, ECS_BIT(SMALL) | ECS_BIT(LARGE), &entity));
    const struct ecs_chunk *chunk = ecs.locations[entity.index].chunk;
    for (size_t i = 0; i < 6; i++) {
        uint32_t last_run = ecs_end_system(&ecs);
        assert_false(ecs_changed_since(chunk, SMALL, last_run));
        ecs_write(&ecs, entity, SMALL);
        assert_true(ecs_changed_since(chunk, SMALL, last_run));
        assert_false(ecs_changed_since(chunk, LARGE, last_run));
    }
    finish();
}

TEST(an_index_is_retired_when_its_generations_run_out) {
    start(1);
    struct ecs_entity old;
    struct ecs_entity next;
    assert_true(ecs_spawn(&ecs, 0, &old));
    ecs.locations[old.index].generation = old.generation = UINT32_MAX;
    ecs_destroy(&ecs, old);
    assert_true(ecs_spawn(&ecs, 0, &next));
    assert_int_not_equal(next.index, old.index);
    assert_false(ecs_is_alive(&ecs, old) || ecs_is_alive(&ecs, (struct ecs_entity){old.index, 0}));
    finish();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_changes_keep_values_buffers_and_queries_right),
        cmocka_unit_test(commands_wait_for_playback_and_skip_the_dead),
        cmocka_unit_test(versions_tell_columns_apart_across_the_wrap),
        cmocka_unit_test(an_index_is_retired_when_its_generations_run_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
