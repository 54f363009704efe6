#include "platform/core_kinds.h"

#include "common/storage.h"
#include "common/text.h"

#include <hwloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Favoured cores and the dies of an X3D are within 10% of the others; compact cores are 25% behind.
 */
#define SIMILAR_SPEED 0.85

struct cpu_traits {
    int cpu;
    int hwloc_kind, rank;                      /* higher is faster; negative if unknown */
    const char *type;                          /* such as IntelAtom, or NULL */
    double megahertz, capacity;                /* 0 if unknown */
    size_t cache_bytes[CACHE_LEVEL_LIMIT + 1]; /* by level */
    unsigned last_level;
};

struct group {
    struct core_kind kind;
    struct cpu_traits fastest, slowest;
    size_t tier; /* groups that differ only in their caches share one; lower is faster, from 0 */
};

static struct cpu_traits traits_of(hwloc_topology_t hwloc, hwloc_obj_t unit) {
    struct cpu_traits traits = {(int)unit->os_index,
                                hwloc_cpukinds_get_by_cpuset(hwloc, unit->cpuset, 0), -1};
    unsigned count = 0;
    struct hwloc_info_s *infos = NULL;
    if (traits.hwloc_kind >= 0) {
        hwloc_cpukinds_get_info(hwloc, (unsigned)traits.hwloc_kind, NULL, &traits.rank, &count,
                                &infos, 0);
    }
    for (unsigned i = 0; i < count; i++) {
        if (text_equal(infos[i].name, "CoreType")) {
            traits.type = infos[i].value;
        } else if (text_equal(infos[i].name, "FrequencyMaxMHz")) {
            parse_number(infos[i].value, &traits.megahertz);
        } else if (text_equal(infos[i].name, "LinuxCapacity")) {
            parse_number(infos[i].value, &traits.capacity);
        }
    }
    for (hwloc_obj_t above = unit; above; above = above->parent) {
        if (hwloc_obj_type_is_dcache(above->type) &&
            above->attr->cache.depth <= CACHE_LEVEL_LIMIT) {
            traits.last_level = above->attr->cache.depth;
            traits.cache_bytes[traits.last_level] = above->attr->cache.size;
        }
    }
    return traits;
}

static int higher_first(double a, double b) {
    return (a < b) - (a > b);
}

/* Of equals the last goes first, since CPU 0 takes most interrupts. */
static int compare_cpus(const void *left, const void *right) {
    const struct cpu_traits *a = left;
    const struct cpu_traits *b = right;
    int order = higher_first(a->rank, b->rank);
    order = order ? order : higher_first(a->megahertz, b->megahertz);
    return order ? order : higher_first(a->cpu, b->cpu);
}

static bool are_close(double a, double b) {
    return fmin(a, b) >= SIMILAR_SPEED * fmax(a, b);
}

static bool are_equally_fast(const struct cpu_traits *a, const struct cpu_traits *b) {
    bool has_figures = a->megahertz > 0 || a->capacity > 0;
    return a->hwloc_kind == b->hwloc_kind ||
           (!text_differs(a->type, b->type) && (has_figures || a->type) &&
            are_close(a->megahertz, b->megahertz) && are_close(a->capacity, b->capacity));
}

/* CPUs come fastest first, and each is held against a group's slowest: some processors give every
 * core a frequency of its own. Returns the number of groups. */
static size_t add_to_groups(struct group *groups, size_t count, const struct cpu_traits *cpu,
                            bool is_usable) {
    size_t tier = count; /* after all that there are */
    struct group *group = groups;
    for (; group < groups + count; group++) {
        if (are_equally_fast(&group->slowest, cpu)) {
            tier = size_min(tier, group->tier);
            if (!memcmp(group->slowest.cache_bytes, cpu->cache_bytes, sizeof cpu->cache_bytes)) {
                break;
            }
        }
    }
    if (group == groups + count) {
        *group = (struct group){{.cpus = hwloc_bitmap_alloc(), .cpu = ANY_CPU}, *cpu, .tier = tier};
        count++;
    }
    if (!group->kind.cpus || hwloc_bitmap_set(group->kind.cpus, (unsigned)cpu->cpu) != 0) {
        out_of_memory();
    }
    group->slowest = *cpu;
    group->kind.cpu = group->kind.cpu == ANY_CPU && is_usable ? cpu->cpu : group->kind.cpu;
    return count;
}

static double last_cache_bytes(const struct group *group) {
    return (double)group->fastest.cache_bytes[group->fastest.last_level];
}

/* Among equally fast cores, games are run on those with the larger cache. */
static int compare_groups(const void *left, const void *right) {
    const struct group *a = left;
    const struct group *b = right;
    int order = higher_first((double)b->tier, (double)a->tier);
    order = order ? order : higher_first(last_cache_bytes(a), last_cache_bytes(b));
    return order ? order : compare_cpus(&a->fastest, &b->fastest);
}

static const char *role_of(const struct group *group, const struct group *groups, size_t count) {
    const struct group *last = &groups[count - 1];
    if (last->tier > 0 && group->fastest.rank < 0) {
        return "unranked";
    }
    if (group->tier == 0 || text_equal(group->fastest.type, groups->fastest.type)) {
        return "performance";
    }
    return group->tier == last->tier || text_equal(group->fastest.type, last->fastest.type)
               ? "efficiency"
               : "mid-range";
}

/* "efficiency (IntelAtom)", with its last cache too where that is needed to tell it from another.
 */
static void name_group(struct group *group, const struct group *groups, size_t count) {
    const char *role = role_of(group, groups, count);
    bool needs_cache = false;
    for (const struct group *other = groups; other < groups + count; other++) {
        needs_cache |= text_equal(role, role_of(other, groups, count)) &&
                       last_cache_bytes(other) != last_cache_bytes(group);
    }
    struct word details = word_from(group->fastest.type);
    if (needs_cache) {
        text_append(details.text, sizeof details.text, "%s%s L%u", *details.text ? ", " : "",
                    format_bytes(last_cache_bytes(group)).text, group->fastest.last_level);
    }
    text_append(group->kind.name, sizeof group->kind.name, *details.text ? "%s (%s)" : "%s", role,
                details.text);
}

struct core_kind *find_core_kinds(struct hwloc_topology *hwloc, const struct hwloc_bitmap_s *mask,
                                  size_t *kind_count) {
    size_t cpu_count = (size_t)hwloc_get_nbobjs_by_type(hwloc, HWLOC_OBJ_PU);
    struct cpu_traits *cpus = must_allocate(cpu_count, sizeof *cpus);
    for (size_t i = 0; i < cpu_count; i++) {
        cpus[i] = traits_of(hwloc, hwloc_get_obj_by_type(hwloc, HWLOC_OBJ_PU, (unsigned)i));
    }
    qsort(cpus, cpu_count, sizeof *cpus, compare_cpus);
    struct group *groups = must_allocate(cpu_count, sizeof *groups);
    size_t count = 0;
    for (size_t i = 0; i < cpu_count; i++) {
        count =
            add_to_groups(groups, count, &cpus[i], hwloc_bitmap_isset(mask, (unsigned)cpus[i].cpu));
    }
    qsort(groups, count, sizeof *groups, compare_groups);
    struct core_kind *kinds = must_allocate(count, sizeof *kinds);
    *kind_count = count;
    for (size_t i = 0; i < count; i++) {
        if (count > 1) {
            name_group(&groups[i], groups, count);
        }
        kinds[i] = groups[i].kind;
        kinds[i].is_fastest = groups[i].tier == 0;
    }
    free(groups);
    free(cpus);
    return kinds;
}
