#include "base/os/topology.h"

#include "base/storage.h"

#include <assert.h>
#include <errno.h>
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
        SAY(&details, "%s%s L%u", *details.text ? ", " : "",
            format_bytes(last_cache_bytes(group)).text, group->fastest.last_level);
    }
    text_append(group->kind.name, sizeof group->kind.name, *details.text ? "%s (%s)" : "%s", role,
                details.text);
}

/* The best for a game first. Free each kind's `cpus`, and the array. */
static struct core_kind *find_core_kinds(struct hwloc_topology *hwloc,
                                         const struct hwloc_bitmap_s *mask, size_t *kind_count) {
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

/* hwloc gives no cause. It reads the format of version 3 from 2.10 on. */
static bool refuse_xml(const char *path, struct failure *failure) {
    FILE *stream = fopen(path, "r");
    if (!stream) {
        return FAIL(failure, "cannot read topology %s: %s", path, strerror(errno));
    }
    char start[512] = "";
    start[fread(start, 1, sizeof start - 1, stream)] = '\0';
    fclose(stream);
    static const char tag[] = "<topology version=\"";
    const char *found = strstr(start, tag);
    long version = found ? strtol(found + strlen(tag), NULL, 10) : 0;
    bool reads_3 = HWLOC_VERSION_MAJOR > 2 || HWLOC_VERSION_MINOR >= 10;
    if (version > (reads_3 ? 3 : 2)) {
        return FAIL(
            failure,
            "%s is in the format of hwloc %ld, which this cacheduel's hwloc %s cannot read. Build "
            "cacheduel with hwloc %s or later, or make the file with the lstopo of hwloc 2",
            path, version, HWLOC_VERSION, version == 3 ? "2.10" : format_word("%ld", version).text);
    }
    return FAIL(failure, "%s is not a topology; make one with `lstopo FILE.xml`", path);
}

/* Left to itself, hwloc answers a bad description with the real machine and no error. */
static bool load_source(hwloc_topology_t hwloc, const char *xml_path, struct failure *failure) {
    const char *synthetic = text_or(getenv("HWLOC_SYNTHETIC"), NULL);
    xml_path = text_or(xml_path, text_or(getenv("HWLOC_XMLFILE"), NULL));
    if (xml_path) {
        return (hwloc_topology_set_xml(hwloc, xml_path) == 0 && hwloc_topology_load(hwloc) == 0) ||
               refuse_xml(xml_path, failure);
    }
    if (synthetic && hwloc_topology_set_synthetic(hwloc, synthetic) != 0) {
        return FAIL(failure, "HWLOC_SYNTHETIC is not a valid topology: '%s'", synthetic);
    }
    return hwloc_topology_load(hwloc) == 0 || FAIL(failure, "hwloc cannot describe this machine");
}

struct word describe_cpus(const struct hwloc_bitmap_s *cpus) {
    struct word list;
    if (hwloc_bitmap_list_snprintf(list.text, sizeof list.text, cpus) >= (int)sizeof list.text) {
        memcpy(list.text + sizeof list.text - sizeof "...", "...", sizeof "...");
    }
    return list;
}

static bool refuse_cpu(const struct topology *topology, int cpu, struct failure *failure) {
    hwloc_topology_t hwloc = topology->hwloc;
    if (hwloc_get_pu_obj_by_os_index(hwloc, (unsigned)cpu)) {
        describe_failure(
            failure,
            "CPU %d is outside this process's affinity mask, as it is under taskset or isolcpus. "
            "To use it, put `taskset -c %d` before the command, with any other CPUs that threads "
            "may use",
            cpu, cpu);
    } else if (hwloc_bitmap_isset(hwloc_topology_get_complete_cpuset(hwloc), (unsigned)cpu)) {
        describe_failure(
            failure,
            "CPU %d is offline, or outside this container's cpuset (--cpuset-cpus in Docker)", cpu);
    } else {
        describe_failure(failure, "there is no CPU %d", cpu);
    }
    return FAIL(failure, "%s. Choose from: %s", failure->text, describe_cpus(topology->mask).text);
}

static const struct core_kind *kind_of(const struct topology *topology, unsigned cpu) {
    const struct core_kind *kind = topology->kinds;
    while (!hwloc_bitmap_isset(kind->cpus, cpu)) {
        kind++;
    }
    return kind;
}

static void describe_cpu(struct topology *topology, hwloc_obj_t unit) {
    topology->threads_on_core = 1;
    for (hwloc_obj_t above = unit; above; above = above->parent) {
        unsigned cpus = (unsigned)hwloc_bitmap_weight(above->cpuset);
        const char *model = hwloc_obj_get_info_by_name(above, "CPUModel");
        const char *part = hwloc_obj_get_info_by_name(above, "CPUPart");
        if (!*topology->cpu_name && (model || part)) {
            text_append(topology->cpu_name, sizeof topology->cpu_name, "%s%s",
                        model ? "" : "Arm part ", model ? model : part);
        }
        if (above->type == HWLOC_OBJ_CORE) {
            topology->threads_on_core = cpus;
        }
        if (hwloc_obj_type_is_dcache(above->type) && above->attr->cache.size > 0 &&
            topology->cache_count < CACHE_LEVEL_LIMIT) {
            const struct hwloc_cache_attr_s *cache = &above->attr->cache;
            topology->caches[topology->cache_count++] = (struct cache){
                cache->depth, cache->size, cache->linesize, cache->associativity, cpus};
        }
    }
    topology->kind = kind_of(topology, unit->os_index);
}

bool topology_load(struct topology *topology, const char *xml_path, int cpu,
                   struct failure *failure) {
    *topology = (struct topology){.mask = hwloc_bitmap_alloc()};
    if (!topology->mask || hwloc_topology_init(&topology->hwloc) != 0) {
        out_of_memory();
    }
    hwloc_topology_t hwloc = topology->hwloc;
    if (!load_source(hwloc, xml_path, failure)) {
        return false;
    }
    topology->is_this_machine = hwloc_topology_is_thissystem(hwloc);

    /* Under taskset the topology still lists every CPU; only the binding tells. */
    hwloc_const_cpuset_t all = hwloc_topology_get_topology_cpuset(hwloc);
    if (!topology->is_this_machine ||
        hwloc_get_cpubind(hwloc, topology->mask, HWLOC_CPUBIND_THREAD) != 0 ||
        !hwloc_bitmap_intersects(topology->mask, all)) {
        hwloc_bitmap_copy(topology->mask, all);
    }
    hwloc_bitmap_and(topology->mask, topology->mask, all);
    topology->kinds = find_core_kinds(hwloc, topology->mask, &topology->kind_count);
    topology->cpu = cpu;
    for (size_t i = 0; topology->cpu == ANY_CPU && i < topology->kind_count; i++) {
        topology->cpu = topology->kinds[i].cpu;
    }
    hwloc_obj_t unit = hwloc_get_pu_obj_by_os_index(hwloc, (unsigned)topology->cpu);
    if (!unit || !hwloc_bitmap_isset(topology->mask, (unsigned)topology->cpu)) {
        return refuse_cpu(topology, cpu, failure);
    }
    topology->cpu_count = (unsigned)hwloc_bitmap_weight(all);
    topology->usable_cpus = (unsigned)hwloc_bitmap_weight(topology->mask);
    int cores = hwloc_get_nbobjs_by_type(hwloc, HWLOC_OBJ_CORE);
    topology->core_count = cores > 0 ? (unsigned)cores : topology->cpu_count;
    topology->memory_bytes = hwloc_get_root_obj(hwloc)->total_memory;
    describe_cpu(topology, unit);
    return true;
}

void topology_free(struct topology *topology) {
    for (size_t i = 0; i < topology->kind_count; i++) {
        hwloc_bitmap_free(topology->kinds[i].cpus);
    }
    free(topology->kinds);
    hwloc_bitmap_free(topology->mask);
    if (topology->hwloc) {
        hwloc_topology_destroy(topology->hwloc);
    }
    *topology = (struct topology){0};
}

/* Higher is better. */
static size_t placement_score(const struct topology *topology, hwloc_obj_t unit, hwloc_obj_t first,
                              bool has_own_core) {
    enum { MOST_DEPTHS = 1000 };
    const struct core_kind *kind = kind_of(topology, unit->os_index);
    size_t kinds = topology->kind_count;
    size_t by_kind = kind == topology->kind ? kinds : kinds - 1 - (size_t)(kind - topology->kinds);
    return (has_own_core * (kinds + 1) + by_kind) * MOST_DEPTHS +
           (size_t)hwloc_get_common_ancestor_obj(topology->hwloc, unit, first)->depth;
}

void topology_place_threads(const struct topology *topology, size_t count,
                            struct thread_placement *placement) {
    assert(count <= topology->usable_cpus && count <= THREAD_LIMIT);
    *placement = (struct thread_placement){count, topology->is_this_machine};
    int *cpus = placement->cpus;
    hwloc_topology_t hwloc = topology->hwloc;
    hwloc_obj_t first = hwloc_get_pu_obj_by_os_index(hwloc, (unsigned)topology->cpu);
    hwloc_bitmap_t taken = hwloc_bitmap_alloc();
    for (size_t i = 0; i < count; i++) {
        size_t best = 0;
        bool best_has_own_core = false;
        for (hwloc_obj_t unit = NULL; (unit = hwloc_get_next_obj_inside_cpuset_by_type(
                                           hwloc, topology->mask, HWLOC_OBJ_PU, unit));) {
            hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_CORE, unit);
            bool has_own_core = !core || !hwloc_bitmap_intersects(core->cpuset, taken);
            size_t score = placement_score(topology, unit, first, has_own_core);
            if (!hwloc_bitmap_isset(taken, unit->os_index) && score >= best) {
                best = score;
                best_has_own_core = has_own_core;
                cpus[i] = (int)unit->os_index;
            }
        }
        hwloc_bitmap_set(taken, (unsigned)cpus[i]);
        placement->own_cores += best_has_own_core;
        placement->on_first_kind += kind_of(topology, (unsigned)cpus[i]) == topology->kind;
    }
    hwloc_bitmap_free(taken);
}

bool topology_pin_to(const struct topology *topology, int cpu) {
    hwloc_obj_t unit = hwloc_get_pu_obj_by_os_index(topology->hwloc, (unsigned)cpu);
    return topology->is_this_machine && unit &&
           hwloc_set_cpubind(topology->hwloc, unit->cpuset, HWLOC_CPUBIND_THREAD) == 0;
}

void topology_unpin(const struct topology *topology) {
    hwloc_set_cpubind(topology->hwloc, topology->mask, HWLOC_CPUBIND_THREAD);
}

const char *topology_library_version(void) {
    return HWLOC_VERSION;
}
