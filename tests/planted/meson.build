# Variants that are wrong, slow or ill-behaved on purpose. Only cacheduel-planted has them.
planted_table = {
  'entities': [
    'skips_last',
    'contiguous_twice',
    'contiguous_plus_5',
    'inline_plus_5',
    'soa_plus_5',
    'pointer_plus_5',
  ],
  'particles': ['toggles', 'sorts_aside', 'steady', 'tunable', 'cheap_when_sparse', 'spikes'],
  'manager': ['keeps_duplicates', 'reserves_zero'],
  'collision': [
    'includes_radius',
    'repeats_a_pair',
    'ignores_capacity',
    'wrong_when_large',
    'crashes',
    'crashes_when_timed',
    'exits',
    'spins',
    'sleeps',
    'leaks',
    'prints',
    'touches_pages',
    'naive_twice',
    'needs_avx2',
  ],
  'hotcold': ['wrong_loot'],
  'scenegraph': ['shallow'],
  'pool': ['leaks_slots'],
  'history': ['crosses_teleports', 'tears', 'readers_touch_pages', 'unlocked'],
  'squads': ['forgets_links'],
}

planted_library = static_library(
  'planted',
  'collision_faults.c',
  'collision_mishaps.c',
  'entities_extra_work.c',
  'entities_faults.c',
  'history_faults.c',
  'history_race.c',
  'hotcold_faults.c',
  'manager_faults.c',
  'particles_burdens.c',
  'particles_faults.c',
  'particles_tracing.c',
  'pool_faults.c',
  'scenegraph_faults.c',
  'squads_faults.c',
  c_args: variant_flags,
  dependencies: [contract, openmp, posix],
  build_by_default: false,
)

planted_traced_library = static_library(
  'planted_traced',
  'particles_tracing.c',
  assembler_stamp,
  c_args: variant_flags + tracing_flags,
  dependencies: contract,
)

planted_builtins = builtins
foreach pattern, names : planted_table
  foreach name : names
    symbol = f'cd_variant_@pattern@_@name@'
    planted_builtins += {
      'DECLARATIONS': planted_builtins['DECLARATIONS'] + f'extern const struct cd_variant @symbol@;\n',
      'VARIANTS': planted_builtins['VARIANTS'] + f'&@symbol@, ',
    }
  endforeach
endforeach
planted_builtins_source = configure_file(
  input: builtins_template,
  output: 'builtins.c',
  configuration: planted_builtins,
)
