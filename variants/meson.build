# A pattern's first variant is the reference that the others must equal.
variant_table = {
  'entities': ['pointer', 'virtual_list', 'inline', 'contiguous', 'soa', 'soa_simd', 'inline_aligned'],
  'particles': ['flag_skip', 'bitset', 'sorted_active', 'soa_simd', 'masked_simd'],
  'manager': [
    'vector',
    'sorted_vector',
    'sorted_pooled',
    'hash',
    'vector_hash',
    'packed_map',
    'packed_simd',
    'flat_simd',
    'slot_map',
  ],
  'collision': ['naive', 'grid_list', 'grid_sorted', 'hash_grid', 'sweep', 'quadtree', 'grid_simd'],
  'hotcold': ['fat', 'split_pointer', 'split_parallel', 'soa_simd'],
  'scenegraph': ['recompute', 'dirty_flag', 'dirty_list', 'flat_dirty', 'flat_ranges'],
  'pool': ['malloc', 'first_fit', 'linear_scan', 'free_list', 'dense', 'index_stack', 'bitmap'],
  'history': ['list', 'ring', 'ring_seqlock', 'ring_soa'],
  'squads': ['objects', 'sparse_set', 'archetype', 'archetype_filtered', 'archetype_parallel', 'squad_owned'],
}

# What several variants share, and which is too large for a header, with the functions that it exports.
shared_sources = {
  'squads/army.c': '''army_create army_recruit army_march army_form_chunk
    army_end_formation army_walk army_end_frame army_visit army_destroy''',
  'squads/ecs.c': '''ecs_start ecs_release ecs_spawn ecs_instantiate ecs_change ecs_destroy ecs_append
    ecs_remove_at''',
  'squads/ecs_commands.c': '''ecs_defer_spawn ecs_defer_instantiate ecs_defer_set ecs_defer_remove
    ecs_defer_destroy ecs_play_back ecs_commands_release''',
}

# Every variant is built for each of these, so that rivals never differ in their instruction set.
isa_flags = {'portable': ['-DCD_PORTABLE']}
if host_machine.cpu_family() == 'x86_64'
  avx2_flags = ['-mavx2', '-mbmi', '-mbmi2', '-mpopcnt']
  avx512_flags = ['-mavx512f', '-mavx512vl', '-mavx512bw', '-mavx512dq', '-mavx512cd']
  # Given 512 bits, GCC vectorises loops over large structs lane by lane, which takes four times as long.
  avx512_flags += '-mprefer-vector-width=256'
  isa_flags += {'avx2': avx2_flags, 'avx512': avx2_flags + avx512_flags}
elif host_machine.cpu_family() == 'aarch64'
  isa_flags += {'neon': []}
endif

# These come last on the command line, so CFLAGS cannot undo them.
variants_optimized = get_option('optimization') not in ['0', 'g']
optimization_flags = variants_optimized ? ['-O3'] : []
variant_flags = optimization_flags + no_fast_math + shared_flags

contract = declare_dependency(include_directories: '.')

subdir('peers')

own_sources = []
exported_symbols = []
foreach source, functions : shared_sources
  own_sources += files(source)
  exported_symbols += functions.split()
endforeach

variant_symbols = [] # of every build, in the catalog's order
foreach pattern, names : variant_table
  foreach name : names
    own_sources += files(pattern / name + '.c')
  endforeach
  foreach name : names + peer_names.get(pattern, [])
    symbol = f'cd_variant_@pattern@_@name@'
    exported_symbols += symbol
    foreach isa, _ : isa_flags
      if isa == 'portable'
        variant_symbols += symbol
      elif symbol not in absent_symbols
        variant_symbols += f'@symbol@_@isa@'
      endif
    endforeach
  endforeach
endforeach

# The contracts are C, whose compound literals C++ takes only as an extension.
peer_options = ['cpp_std=c++20', 'warning_level=2']

variant_libraries = []
variant_builds = {} # by library: how to compile it again with tracing
foreach isa, flags : isa_flags
  # All builds are linked into one program, so their names must differ.
  renames = configuration_data()
  foreach symbol : isa == 'portable' ? [] : exported_symbols
    renames.set(symbol, f'@symbol@_@isa@')
  endforeach
  configure_file(output: f'renames_@isa@.h', configuration: renames)
  renaming = ['-include' + meson.current_build_dir() / f'renames_@isa@.h']

  peers = peer_sources + (isa == 'portable' ? [absent_source] : [])
  builds = {f'variants_@isa@': [own_sources, [], []]}
  if peers.length() > 0
    builds += {f'peers_@isa@': [peers, peer_flags + '-Wno-missing-field-initializers', peer_options]}
  endif
  foreach library, build : builds
    arguments = variant_flags + flags + renaming + build[1]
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

variants = declare_dependency(link_whole: variant_libraries, dependencies: [openmp, peer_links])
