# A line for each variant, with the instruction sets that it is built for besides the portable one.
# A pattern's first variant is the reference that the others must equal.
simd = ['avx2', 'neon']
variant_table = {
  'entities': {
    'pointer': [],
    'virtual_list': [],
    'inline': [],
    'contiguous': [],
    'soa': [],
    'soa_simd': simd,
  },
  'particles': {
    'flag_skip': [],
    'bitset': [],
    'sorted_active': [],
    'soa_simd': simd,
  },
  'manager': {
    'vector': [],
    'sorted_vector': [],
    'sorted_pooled': [],
    'hash': [],
    'vector_hash': [],
    'packed_map': [],
    'packed_simd': simd,
    'slot_map': [],
  },
  'collision': {
    'naive': [],
    'grid_list': [],
    'grid_sorted': [],
    'hash_grid': [],
    'sweep': [],
    'quadtree': [],
    'grid_simd': simd,
  },
  'hotcold': {
    'fat': [],
    'split_pointer': [],
    'split_parallel': [],
    'soa_simd': simd,
  },
  'scenegraph': {
    'recompute': [],
    'dirty_flag': [],
    'flat_dirty': [],
    'flat_ranges': simd,
  },
  'pool': {
    'malloc': [],
    'linear_scan': [],
    'free_list': [],
    'dense': [],
    'index_stack': simd,
  },
  'history': {
    'list': [],
    'ring': [],
    'ring_seqlock': [],
    'ring_soa': simd,
  },
  'squads': {
    'objects': [],
    'sparse_set': [],
    'archetype': [],
    'archetype_filtered': [],
    'archetype_parallel': simd,
  },
}

# What several variants share, and which is too large for a header.
shared_sources = ['squads/army.c', 'squads/ecs.c', 'squads/ecs_commands.c']

isa_flags = {'portable': ['-DCD_PORTABLE']}
if host_machine.cpu_family() == 'x86_64'
  isa_flags += {'avx2': ['-mavx2', '-mbmi', '-mbmi2', '-mpopcnt']}
elif host_machine.cpu_family() == 'aarch64'
  isa_flags += {'neon': []}
endif

# These come last on the command line, so CFLAGS cannot undo them.
variants_optimized = get_option('optimization') not in ['0', 'g']
variant_flags = (variants_optimized ? ['-O3'] : []) + ['-fno-fast-math'] + shared_flags

contract = declare_dependency(include_directories: '.')

own_table = variant_table
subdir('peers') # adds to variant_table

# The contracts are C, whose compound literals C++ takes only as an extension.
peer_options = ['cpp_std=c++20', 'warning_level=2']

variant_symbols = []
variant_libraries = []
variant_builds = {} # by library: how to compile it again with tracing
foreach isa, flags : isa_flags
  own = isa == 'portable' ? files(shared_sources) : []
  peers = isa == 'portable' ? [absent_source] : []
  renames = []
  foreach pattern, members : variant_table
    foreach name, isas : members
      if (isa == 'portable' or isa in isas) and name in own_table[pattern]
        own += files(pattern / name + '.c')
      elif isa == 'portable' or isa in isas
        peers += peer_sources.get(f'@pattern@_@name@', [])
      endif
      if isa in isas
        renames += f'-Dcd_variant_@pattern@_@name@=cd_variant_@pattern@_@name@_@isa@'
      endif
    endforeach
  endforeach
  builds = {f'variants_@isa@': [own, [], []]}
  if peers.length() > 0
    builds += {f'peers_@isa@': [peers, peer_flags + '-Wno-missing-field-initializers', peer_options]}
  endif
  foreach library, build : builds
    arguments = variant_flags + flags + renames + build[1]
    settings = {
      'sources': build[0],
      'override_options': build[2],
      'dependencies': [contract, openmp, peer_links],
    }
    variant_libraries += static_library(library, c_args: arguments, cpp_args: arguments, kwargs: settings)
    # Peers take long to compile, and touch the same memory in every instruction set.
    if library.startswith('variants') or isa == 'portable'
      variant_builds += {library: {'arguments': arguments, 'settings': settings}}
    endif
  endforeach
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

variants = declare_dependency(link_whole: variant_libraries, dependencies: [openmp, peer_links])
