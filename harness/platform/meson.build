hwloc = dependency('hwloc', version: '>=2.4', include_type: 'system')

platform_library = static_library(
  'platform',
  files(
    'child.c',
    'clock.c',
    'counter_events.c',
    'counters.c',
    'cpu.c',
    'crew.c',
    'crew_counters.c',
    'files.c',
    'host.c',
    'pages.c',
    'perf_group.c',
    'python.c',
    'system_file.c',
    'topology.c',
  ),
  dependencies: [common, hwloc, openmp],
)
platform = declare_dependency(
  link_with: platform_library,
  include_directories: '.',
  dependencies: [common, hwloc, openmp],
)
