subdir('planted')

# scripts/calibrate needs this one too, and no test framework.
cacheduel_planted = executable(
  'cacheduel-planted',
  planted_catalog_source,
  link_with: planted_library,
  dependencies: [cli, variants, workloads],
)

# Tests run side by side, where a thread that spins holds up the one that it waits for.
patient_threads = {'OMP_WAIT_POLICY': 'passive'}

subdir('unit')
subdir('program')
