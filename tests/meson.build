subdir('planted')

# scripts/calibrate needs this one too, and no test framework.
cacheduel_planted = executable(
  'cacheduel-planted',
  planted_catalog_source,
  link_with: planted_library,
  dependencies: [cli, variants, workloads],
)

subdir('unit')
subdir('program')
