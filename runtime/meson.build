# What `cacheduel cc` links into a user's program. Each library comes with the calls that it wraps.
runtime_parts = {
  'common': {
    'sources': [
      'access_hooks.c',
      'allocation_hooks.c',
      'atomic_hooks.c',
      'connection.c',
      'library_hooks.c',
      'marks.c',
      'recorder.c',
    ],
    'wraps': '''malloc calloc realloc aligned_alloc memalign posix_memalign free mmap mmap64 munmap
      memcpy memmove memset pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock
      pthread_rwlock_rdlock pthread_rwlock_unlock pthread_rwlock_wrlock pthread_spin_lock pthread_spin_unlock''',
  },
  'cpp': {
    'sources': ['new_hooks.c'],
    'wraps': '''_Znwm _Znam _ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t _ZnwmSt11align_val_t _ZnamSt11align_val_t
      _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvSt11align_val_t _ZdaPvSt11align_val_t _ZdlPvmSt11align_val_t
      _ZdaPvmSt11align_val_t''',
  },
  'main': {'sources': ['main_hook.c'], 'wraps': 'main'},
}

# Allocation sites are found by frame pointers, and C++ exceptions pass through the hooks.
runtime_flags = ['-D_GNU_SOURCE', '-O2', '-g0', '-fno-sanitize=all', '-fno-builtin', '-fexceptions']
runtime_flags += '-fno-omit-frame-pointer'
flags_by_processor = {'x86_64': ['-mcx16', '-mprfchw'], 'aarch64': ['-mno-outline-atomics']}
runtime_flags += cc.get_supported_arguments(flags_by_processor.get(host_machine.cpu_family(), []))

runtime_libraries = []
runtime_wraps = {}
foreach name, part : runtime_parts
  runtime_libraries += static_library(
    'profile_' + name,
    part['sources'],
    include_directories: '../harness',
    c_args: runtime_flags,
    gnu_symbol_visibility: 'hidden',
    pic: true,
    install: true,
    install_dir: kit_folders['libraries'],
  )
  runtime_wraps += {name: '-Wl,--wrap=' + ',--wrap='.join(part['wraps'].split())}
endforeach
install_data('gcc.specs', install_dir: kit_folders['data'])
