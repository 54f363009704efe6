#include "../../examples/layout_streaming.c" // NOLINT(bugprone-suspicious-include)

#define PICKS 0
#define SHARE 0
#define USED_FIELDS                                                                                \
    FLOATS(position.x), FLOATS(position.y), FLOATS(position.z), FLOATS(velocity.x),                \
        FLOATS(velocity.y), FLOATS(velocity.z), FLOATS(age), FLOATS(lifetime), FLOATS(size)
#define UNUSED_FIELDS                                                                              \
    FLOATS(color), FLOATS(spin), BYTES(emitter), BYTES(texture), NULL_POINTER(material)
#define GLOBALS cd_answer_bytes(duel, "the global visible", &visible, sizeof visible)
#include "by_hand.h"

static inline void grow(float *age, float lifetime, float *size) {
    float next = *age + STEP;
    *age = next < lifetime ? next : 0;
    *size = 1 + next;
}

static inline bool is_near(float x, float z) {
    return x * x + z * z < 2500;
}

#define FRAME_OF_STRUCTS(NAME, TYPE)                                                               \
    FRAME NAME(const struct state *state, struct TYPE *restrict s) {                               \
        EACH(i) {                                                                                  \
            s[i].position.x += s[i].velocity.x * STEP;                                             \
            s[i].position.y += s[i].velocity.y * STEP;                                             \
            s[i].position.z += s[i].velocity.z * STEP;                                             \
        }                                                                                          \
        EACH(i) {                                                                                  \
            grow(&s[i].age, s[i].lifetime, &s[i].size);                                            \
        }                                                                                          \
        EACH(i) {                                                                                  \
            visible += is_near(s[i].position.x, s[i].position.z);                                  \
        }                                                                                          \
    }
#define PLACES(TYPE)                                                                               \
    IN(0, TYPE, position), IN(0, TYPE, velocity), IN(0, TYPE, age), IN(0, TYPE, lifetime),         \
        IN(0, TYPE, size)

FRAME_OF_STRUCTS(declared, spark)
BY_HAND(layout_streaming, declared, (state, ARRAY(0)), WHOLE);

struct ordered {
    struct vec3 velocity, position;
    float age, lifetime, size;
    char rest[36];
};
FRAME_OF_STRUCTS(reordered, ordered)
BY_HAND(layout_streaming, reordered, (state, ARRAY(0)), PLACES(struct ordered));

struct hot {
    struct vec3 velocity, position;
    float age, lifetime, size;
};
FRAME_OF_STRUCTS(hot_cold, hot)
BY_HAND(layout_streaming, hot_cold, (state, ARRAY(0)), PLACES(struct hot));

/* The search gives each used field an array, so this is `grouped` too. */
FRAME soa(const struct state *state, float *restrict x, float *restrict y, float *restrict z,
          const float *restrict vx, const float *restrict vy, const float *restrict vz,
          float *restrict age, const float *restrict lifetime, float *restrict size) {
    EACH(i) {
        x[i] += vx[i] * STEP;
        y[i] += vy[i] * STEP;
        z[i] += vz[i] * STEP;
    }
    EACH(i) {
        grow(&age[i], lifetime[i], &size[i]);
    }
    EACH(i) {
        visible += is_near(x[i], z[i]);
    }
}
BY_HAND(layout_streaming, soa,
        (state, ARRAY(0), ARRAY(1), ARRAY(2), ARRAY(3), ARRAY(4), ARRAY(5), ARRAY(6), ARRAY(7),
         ARRAY(8)),
        ALONE(0, position.x), ALONE(1, position.y), ALONE(2, position.z), ALONE(3, velocity.x),
        ALONE(4, velocity.y), ALONE(5, velocity.z), ALONE(6, age), ALONE(7, lifetime),
        ALONE(8, size));

struct block {
    float x[LANES], y[LANES], z[LANES], vx[LANES], vy[LANES], vz[LANES], age[LANES],
        lifetime[LANES], size[LANES];
};
FRAME aosoa(const struct state *state, struct block *restrict s) {
    EACH_LANE(b, i) {
        s[b].x[i] += s[b].vx[i] * STEP;
        s[b].y[i] += s[b].vy[i] * STEP;
        s[b].z[i] += s[b].vz[i] * STEP;
    }
    EACH_LANE(b, i) {
        grow(&s[b].age[i], s[b].lifetime[i], &s[b].size[i]);
    }
    EACH_LANE(b, i) {
        visible += is_near(s[b].x[i], s[b].z[i]);
    }
}
#define LANE(member, field) IN_BLOCK(0, struct block, member, field)
BY_HAND(layout_streaming, aosoa, (state, ARRAY(0)), LANE(x, position.x), LANE(y, position.y),
        LANE(z, position.z), LANE(vx, velocity.x), LANE(vy, velocity.y), LANE(vz, velocity.z),
        LANE(age, age), LANE(lifetime, lifetime), LANE(size, size));
