hwloc = dependency('hwloc', version: '>=2.4', include_type: 'system')
elfutils = [dependency('libdw', include_type: 'system'), dependency('libelf', include_type: 'system')]

# For the report and the tests. By default it is the one that runs Meson.
python = import('python').find_installation(get_option('python'))
python_config = configuration_data()
python_config.set_quoted('PYTHON_INTERPRETER', python.full_path())
configure_file(output: 'python_config.h', configuration: python_config)

cc.has_header('valgrind/callgrind.h', required: true)

platform_sources = files(
  'allocation_types.c',
  'callgrind.c',
  'child.c',
  'clock.c',
  'command_line.c',
  'core_kinds.c',
  'counter_events.c',
  'counters.c',
  'debug_entries.c',
  'debug_index.c',
  'debug_types.c',
  'elf_file.c',
  'file_lock.c',
  'files.c',
  'float_mode.c',
  'growing_file.c',
  'host.c',
  'lock.c',
  'memory_limit.c',
  'module.c',
  'other_threads.c',
  'pages.c',
  'path.c',
  'perf_group.c',
  'profiled_program.c',
  'python.c',
  'rand_state.c',
  'source_lines.c',
  'streams.c',
  'system_file.c',
  'team_counters.c',
  'temporary_file.c',
  'thread_team.c',
  'topology.c',
  'xz_stream.c',
)
harness_needs += [dependency('dl'), elfutils, hwloc, dependency('liblzma', include_type: 'system')]
harness_libraries += static_library('platform', platform_sources, dependencies: [bare, harness_needs, posix])
harness_libraries += static_library(
  'malloc_hooks',
  'malloc_hooks.c',
  c_args: ['-fno-sanitize=all', '-fno-builtin'],
  dependencies: [bare, dependency('dl'), posix],
)
