# A line for each variant, with the instruction sets that it is built for besides the portable one.
# A pattern's first variant is the reference that the others must equal.
variant_table = {
  'entities': {
    'pointer': [],
    'virtual_list': [],
    'inline': [],
    'contiguous': [],
    'soa': [],
    'soa_simd': ['avx2'],
  },
  'particles': {
    'flag_skip': [],
    'bitset': [],
    'sorted_active': [],
    'soa_simd': ['avx2'],
  },
  'manager': {
    'vector': [],
    'sorted_vector': [],
    'sorted_pooled': [],
    'hash': [],
    'vector_hash': [],
    'packed_map': [],
    'packed_simd': ['avx2'],
    'slot_map': [],
  },
  'collision': {
    'naive': [],
    'grid_list': [],
    'grid_sorted': [],
    'hash_grid': [],
    'sweep': [],
    'quadtree': [],
    'grid_simd': ['avx2'],
  },
  'hotcold': {
    'fat': [],
    'split_pointer': [],
    'split_parallel': [],
    'soa_simd': ['avx2'],
  },
  'scenegraph': {
    'recompute': [],
    'dirty_flag': [],
    'flat_dirty': [],
    'flat_ranges': ['avx2'],
  },
  'pool': {
    'malloc': [],
    'linear_scan': [],
    'free_list': [],
    'dense': [],
    'index_stack': ['avx2'],
  },
  'history': {
    'list': [],
    'ring': [],
    'ring_seqlock': [],
    'ring_soa': ['avx2'],
  },
  'squads': {
    'objects': [],
    'sparse_set': [],
    'archetype': [],
    'archetype_filtered': [],
    'archetype_parallel': ['avx2'],
  },
}

# What several variants share, and which is too large for a header.
shared_sources = ['squads/army.c', 'squads/ecs.c', 'squads/ecs_commands.c']

isa_flags = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  isa_flags += {'avx2': ['-mavx2', '-mbmi', '-mbmi2', '-mpopcnt']}
endif

# These come last on the command line, so CFLAGS cannot undo them.
variants_optimized = get_option('optimization') not in ['0', 'g']
variant_flags = (variants_optimized ? ['-O3'] : []) + ['-fno-fast-math'] + shared_flags

contract = declare_dependency(include_directories: '.')

variant_symbols = []
variant_libraries = []
variant_builds = {} # by instruction set: sources and flags, for compiling them again with tracing
foreach isa, flags : isa_flags
  sources = isa == 'portable' ? files(shared_sources) : []
  renames = []
  foreach pattern, members : variant_table
    foreach name, isas : members
      if isa == 'portable' or isa in isas
        sources += files(pattern / name + '.c')
      endif
      if isa in isas
        renames += f'-Dcd_variant_@pattern@_@name@=cd_variant_@pattern@_@name@_@isa@'
      endif
    endforeach
  endforeach
  variant_builds += {isa: {'sources': sources, 'flags': variant_flags + flags + renames}}
  variant_libraries += static_library(
    'variants_' + isa,
    sources,
    c_args: variant_builds[isa]['flags'],
    dependencies: [contract, openmp],
  )
endforeach

foreach pattern, members : variant_table
  foreach name, isas : members
    variant_symbols += f'cd_variant_@pattern@_@name@'
    foreach isa : isas
      if isa in isa_flags
        variant_symbols += f'cd_variant_@pattern@_@name@_@isa@'
      endif
    endforeach
  endforeach
endforeach

variants = declare_dependency(link_whole: variant_libraries, dependencies: openmp)
