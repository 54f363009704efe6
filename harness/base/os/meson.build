hwloc = dependency('hwloc', version: '>=2.4', include_type: 'system')
libdwarf = dependency('libdwarf', required: false, include_type: 'system')
if not libdwarf.found() # Debian 12's has no pkg-config file
  libdwarf = cc.find_library('dwarf', has_headers: 'libdwarf/libdwarf.h')
endif

# For the report and the tests. By default it is the one that runs Meson, which another system lacks.
python = import('python').find_installation(get_option('python'))
python_config = configuration_data()
is_foreign = host_machine.system() != build_machine.system()
python_config.set_quoted('PYTHON_INTERPRETER', is_foreign ? 'python' : python.full_path().replace('\\', '/'))
configure_file(output: 'python_config.h', configuration: python_config)

# What it takes to read files and run programs, which is all that the assembler needs.
tool_sources = {
  'linux': files('linux/command_line.c', 'linux/files.c', 'linux/host.c', 'linux/system_file.c'),
  'windows': files(
    'windows/errors.c',
    'windows/files.c',
    'windows/host.c',
    'windows/processes.c',
    'windows/streams.c',
    'windows/temporary_files.c',
  ),
}
portable_tool_sources = files('command_line.c', 'whole_files.c')

system_sources += portable_tool_sources + tool_sources[system]
system_sources += files('child.c', 'counter_sums.c', 'demangling.c', 'pages.c', 'python.c', 'succession.c', 'team.c', 'topology.c')
foreach name : [
  'clock',
  'code_sampler',
  'counters',
  'module',
  'pages',
  'profiled_program',
  'rand_state',
  'shell_command',
  'threads',
  'worker_process',
]
  system_sources += files(system / name + '.c')
endforeach

harness_needs += [hwloc, libdwarf, dependency('liblzma', include_type: 'system')]
program_resources = []
if on_windows
  system_sources += files('windows/image.c', 'windows/malloc_hooks.c')
  program_resources = import('windows').compile_resources('windows/manifest.rc', depend_files: 'windows/cacheduel.manifest')
  harness_needs += cc.find_library('ntdll')
else
  system_sources += files('linux/counter_events.c', 'linux/lock.c', 'linux/streams.c')
  harness_needs += [dependency('dl'), dependency('libelf', include_type: 'system')]
  harness_libraries += static_library(
    'malloc_hooks',
    'linux/malloc_hooks.c',
    c_args: ['-fno-sanitize=all', '-fno-builtin'],
    dependencies: [bare, dependency('dl'), posix],
  )
endif
harness_libraries += static_library('system', system_sources, dependencies: [bare, harness_needs, posix])
