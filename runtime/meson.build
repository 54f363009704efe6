# What traced code is linked with: a module that the harness loads, or a program for `profile`.
runtime_parts = {
  'module': ['port.c'],
  'program': [
    'allocation_hooks.c',
    'connection.c',
    'frame_function.c',
    'marks.c',
    'new_hooks.c',
    'recorder.c',
    system / 'allocation_hooks.c',
    system / 'process.c',
  ] + (on_windows ? ['windows/microsoft_new_hooks.c'] : ['linux/enrolment.c', 'linux/heap_phase.c', 'linux/main_hook.c', 'linux/sampler.c']),
}

# Allocation sites are found by frame pointers, and C++ exceptions pass through the hooks.
runtime_flags = ['-D_GNU_SOURCE', '-O2', '-g0', '-fno-sanitize=all', '-fno-builtin', '-fexceptions']
runtime_flags += ['-fno-omit-frame-pointer', '-fno-stack-protector', '-mgeneral-regs-only']
runtime_flags += host_machine.cpu_family() == 'aarch64' ? ['-mno-outline-atomics'] : ['-mprfchw']
runtime_flags += on_windows ? ['-Wno-attributes'] : [] # a DLL has no symbol visibility

runtime_libraries = {}
foreach name, sources : runtime_parts
  runtime_libraries += {
    name: static_library(
      'traced_' + name,
      sources + ['extents.c', 'refill.c'] + (on_windows ? ['windows/thread_block.c'] : []),
      include_directories: ['../harness', system],
      c_args: runtime_flags,
      gnu_symbol_visibility: 'hidden',
      pic: true,
      install: true,
      install_dir: kit_folders['libraries'],
    ),
  }
endforeach
