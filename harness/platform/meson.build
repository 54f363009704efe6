hwloc = dependency('hwloc', version: '>=2.4', include_type: 'system')

libdw = dependency('libdw', required: false, include_type: 'system')
platform_needs = [common, dependency('dl'), hwloc, libdw, openmp]

platform_library = static_library(
  'platform',
  files(
    'child.c',
    'clock.c',
    'command_line.c',
    'counter_events.c',
    'counters.c',
    'cpu.c',
    'crew.c',
    'crew_counters.c',
    'elf_symbols.c',
    'files.c',
    'host.c',
    'memory_limit.c',
    'module.c',
    'pages.c',
    'perf_group.c',
    'python.c',
    libdw.found() ? 'source_lines.c' : 'source_lines_absent.c',
    'system_file.c',
    'topology.c',
  ),
  dependencies: platform_needs,
)
platform = declare_dependency(
  link_with: platform_library,
  include_directories: '.',
  dependencies: platform_needs,
)
