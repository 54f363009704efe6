subdir('planted')

# scripts/calibrate needs this one too, and no test framework.
cacheduel_planted = executable(
  'cacheduel-planted',
  planted_catalog_source,
  link_with: planted_library,
  link_depends: shared_module(
    'cacheduel-planted-traced',
    kwargs: traced_module,
    link_whole: traced_variants + planted_traced_library,
  ),
  dependencies: [cli, variants, workloads],
)

# For scripts/crosscheck.
callgrind_player = []
if cc.has_header('valgrind/callgrind.h')
  callgrind_player = executable(
    'callgrind-player',
    'callgrind_player.c',
    catalog_source,
    dependencies: [cli, variants, workloads],
  )
endif

# scripts/fuzz builds it with libFuzzer. This is for the compiler's warnings and the linter.
static_library('trace_fuzzer', 'trace_fuzzer.c', dependencies: input)

# Tests run side by side, where a thread that spins holds up the one that it waits for.
patient_threads = {'OMP_WAIT_POLICY': 'passive'}

subdir('unit')
subdir('program')
