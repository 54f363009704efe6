subdir('planted')

# scripts/calibrate needs these three, and no test framework.
cacheduel_planted = executable(
  'cacheduel-planted',
  planted_builtins_source,
  link_with: planted_library,
  # Not among the tests' own dependencies, which Meson would add to their LD_LIBRARY_PATH.
  link_depends: [
    shared_module(
      'cacheduel-planted-traced',
      kwargs: traced_module,
      link_whole: traced_variants + planted_traced_library,
    ),
    shared_module(
      'partial_pmu',
      'partial_pmu.c',
      dependencies: [dependency('dl'), posix],
      override_options: ['b_sanitize=none'],
    ),
  ],
  dependencies: [harness, variants],
)

stopping_simulation = executable('stopping-simulation', 'stopping_simulation.c', dependencies: harness)

plain_loop = executable('plain-loop', 'plain_loop.c', builtins_source, dependencies: [harness, variants])

small_game = executable('small-game', 'small_game.c', dependencies: bare)

# For scripts/crosscheck.
callgrind_driver = []
if cc.has_header('valgrind/callgrind.h')
  callgrind_driver = executable(
    'callgrind-driver',
    'callgrind_driver.c',
    builtins_source,
    dependencies: [harness, variants],
  )
endif

# Tests compile these themselves. This is for the compiler's warnings and the linter.
static_library(
  'added_files',
  'by_hand/random_access.c',
  'by_hand/rare_fields.c',
  'by_hand/streaming.c',
  'data/layout/monsters.c',
  'data/layout/ships.cpp',
  'data/profile/accesses.cpp',
  'data/profile/containers.cpp',
  'data/profile/control_flow.cpp',
  'data/profile/threads.c',
  'data/profile/walks.c',
  'planted/large_structs.c',
  'planted/own_duel.c',
  include_directories: '../kit',
  c_args: '-D_GNU_SOURCE',
  override_options: 'cpp_std=c++20',
)

# scripts/fuzz builds it with libFuzzer. This is for the compiler's warnings and the linter.
static_library('recording_fuzzer', 'recording_fuzzer.c', dependencies: [bare, posix])

# Tests run side by side, where a thread that spins holds up the one that it waits for.
patient_threads = {'OMP_WAIT_POLICY': 'passive'}

subdir('unit')
subdir('program')
