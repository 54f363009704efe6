#include "../../examples/layout_random_access.c" // NOLINT(bugprone-suspicious-include)

#define PICKS 2
#define SHARE 2
#define AXES(field)                                                                                \
    FLOATS(field.x), FLOATS(field.y), FLOATS(field.z) // NOLINT(bugprone-macro-parentheses)
#define USED_FIELDS                                                                                \
    AXES(position), AXES(velocity), AXES(spin), FLOATS(inverse_mass), FLOATS(friction)
#define UNUSED_FIELDS                                                                              \
    BYTES(id), FLOATS(orientation), FLOATS(bounds), BYTES(shape), BYTES(layer),                    \
        NULL_POINTER(owner), BYTES(name)
#define GLOBALS (void)0
#include "by_hand.h"

static inline void exchange_all(struct vec3 *a, struct vec3 *b, const float *share_of_a,
                                const float *share_of_b) {
    exchange(&a->x, &b->x, *share_of_a, *share_of_b);
    exchange(&a->y, &b->y, *share_of_a, *share_of_b);
    exchange(&a->z, &b->z, *share_of_a, *share_of_b);
}

static inline void move(struct vec3 *position, const struct vec3 *velocity) {
    position->x += velocity->x * 0.016f;
    position->y += velocity->y * 0.016f;
    position->z += velocity->z * 0.016f;
}

#define SOLVE(s)                                                                                   \
    EACH_PICK(p) {                                                                                 \
        exchange_all(&(s)[p[0]].velocity, &(s)[p[1]].velocity, &(s)[p[0]].inverse_mass,            \
                     &(s)[p[1]].inverse_mass);                                                     \
        exchange_all(&(s)[p[0]].spin, &(s)[p[1]].spin, &(s)[p[0]].friction, &(s)[p[1]].friction);  \
    }
#define PLACES(TYPE)                                                                               \
    IN(0, TYPE, velocity), IN(0, TYPE, spin), IN(0, TYPE, inverse_mass), IN(0, TYPE, friction)

FRAME declared(const struct state *state, struct body *restrict s) {
    SOLVE(s)
    EACH(i) {
        move(&s[i].position, &s[i].velocity);
    }
}
BY_HAND(layout_random_access, declared, (state, ARRAY(0)), WHOLE);

struct ordered {
    struct vec3 velocity, spin;
    float inverse_mass, friction;
    struct vec3 position;
    char rest[148];
};
FRAME reordered(const struct state *state, struct ordered *restrict s) {
    SOLVE(s)
    EACH(i) {
        move(&s[i].position, &s[i].velocity);
    }
}
BY_HAND(layout_random_access, reordered, (state, ARRAY(0)), PLACES(struct ordered),
        IN(0, struct ordered, position));

struct motion {
    struct vec3 velocity, spin;
    float inverse_mass, friction;
};
struct hot {
    struct vec3 velocity, spin;
    float inverse_mass, friction;
    struct vec3 position;
};
FRAME hot_cold(const struct state *state, struct hot *restrict s) {
    SOLVE(s)
    EACH(i) {
        move(&s[i].position, &s[i].velocity);
    }
}
BY_HAND(layout_random_access, hot_cold, (state, ARRAY(0)), PLACES(struct hot),
        IN(0, struct hot, position));

FRAME grouped(const struct state *state, struct motion *restrict s,
              struct vec3 *restrict position) {
    SOLVE(s)
    EACH(i) {
        move(&position[i], &s[i].velocity);
    }
}
BY_HAND(layout_random_access, grouped, (state, ARRAY(0), ARRAY(1)), PLACES(struct motion),
        ALONE(1, position));

FRAME soa(const struct state *state, struct vec3 *restrict velocity, struct vec3 *restrict spin,
          const float *restrict inverse_mass, const float *restrict friction,
          struct vec3 *restrict position) {
    EACH_PICK(p) {
        exchange_all(&velocity[p[0]], &velocity[p[1]], &inverse_mass[p[0]], &inverse_mass[p[1]]);
        exchange_all(&spin[p[0]], &spin[p[1]], &friction[p[0]], &friction[p[1]]);
    }
    EACH(i) {
        move(&position[i], &velocity[i]);
    }
}
BY_HAND(layout_random_access, soa, (state, ARRAY(0), ARRAY(1), ARRAY(2), ARRAY(3), ARRAY(4)),
        ALONE(0, velocity), ALONE(1, spin), ALONE(2, inverse_mass), ALONE(3, friction),
        ALONE(4, position));

struct block {
    float velocity[3][LANES], spin[3][LANES], inverse_mass[LANES], friction[LANES],
        position[3][LANES];
};
FRAME aosoa(const struct state *state, struct block *restrict s) {
    EACH_PICK(p) {
        struct block *a = &s[p[0] / LANES], *b = &s[p[1] / LANES];
        size_t i = p[0] % LANES, k = p[1] % LANES;
        for (size_t axis = 0; axis < 3; axis++) {
            exchange(&a->velocity[axis][i], &b->velocity[axis][k], a->inverse_mass[i],
                     b->inverse_mass[k]);
        }
        for (size_t axis = 0; axis < 3; axis++) {
            exchange(&a->spin[axis][i], &b->spin[axis][k], a->friction[i], b->friction[k]);
        }
    }
    EACH_LANE(b, i) {
        s[b].position[0][i] += s[b].velocity[0][i] * 0.016f;
        s[b].position[1][i] += s[b].velocity[1][i] * 0.016f;
        s[b].position[2][i] += s[b].velocity[2][i] * 0.016f;
    }
}
#define LANE(member, field) IN_BLOCK(0, struct block, member, field)
BY_HAND(layout_random_access, aosoa, (state, ARRAY(0)), LANE(velocity[0], velocity.x),
        LANE(velocity[1], velocity.y), LANE(velocity[2], velocity.z), LANE(spin[0], spin.x),
        LANE(spin[1], spin.y), LANE(spin[2], spin.z), LANE(inverse_mass, inverse_mass),
        LANE(friction, friction), LANE(position[0], position.x), LANE(position[1], position.y),
        LANE(position[2], position.z));
