#include "platform/topology.h"

#include "common/storage.h"

#include <assert.h>
#include <errno.h>
#include <hwloc.h>
#include <stdlib.h>
#include <string.h>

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
    return FAIL(failure, "%s. Choose from: %s", failure->message,
                describe_cpus(topology->mask).text);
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
