hwloc = dependency('hwloc', version: '>=2.4', include_type: 'system')
libelf = dependency('libelf', include_type: 'system')
libdwarf = dependency('libdwarf', required: false, include_type: 'system')
if not libdwarf.found() # Debian 12's has no pkg-config file
  libdwarf = cc.find_library('dwarf', has_headers: 'libdwarf/libdwarf.h')
endif

# For the report and the tests. By default it is the one that runs Meson.
python = import('python').find_installation(get_option('python'))
python_config = configuration_data()
python_config.set_quoted('PYTHON_INTERPRETER', python.full_path())
configure_file(output: 'python_config.h', configuration: python_config)

system_sources += files(
  'linux/child.c',
  'linux/clock.c',
  'linux/code_sampler.c',
  'linux/command_line.c',
  'linux/counter_events.c',
  'linux/counters.c',
  'linux/files.c',
  'linux/host.c',
  'linux/lock.c',
  'linux/module.c',
  'linux/pages.c',
  'linux/profiled_program.c',
  'linux/python.c',
  'linux/rand_state.c',
  'linux/shell_command.c',
  'linux/streams.c',
  'linux/system_file.c',
  'linux/threads.c',
  'linux/topology.c',
  'linux/xz_stream.c',
)
harness_needs += [dependency('dl'), hwloc, libdwarf, libelf, dependency('liblzma', include_type: 'system')]
harness_libraries += static_library('system', system_sources, dependencies: [bare, harness_needs, posix])
harness_libraries += static_library(
  'malloc_hooks',
  'linux/malloc_hooks.c',
  c_args: ['-fno-sanitize=all', '-fno-builtin'],
  dependencies: [bare, dependency('dl'), posix],
)
