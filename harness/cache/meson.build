harness_sources += files(
  'address_map.c',
  'cores.c',
  'costs.c',
  'curve.c',
  'geometry.c',
  'line_sketch.c',
  'model.c',
  'picture.c',
  'prefetcher.c',
  'reuse.c',
  'sparse_table.c',
  'tracer.c',
)

# How variants are compiled a second time. The kernel's address sanitizer calls a hook before each
# access, and needs no runtime.
asan_settings = ['asan-instrumentation-with-call-threshold=0', 'asan-stack=0', 'asan-globals=0']
tracing_flags = ['-fno-sanitize=all', '-fsanitize=kernel-address', '-U__SANITIZE_ADDRESS__']
tracing_flags += '-fsanitize-recover=kernel-address' # decides the hooks' names

# Library calls must stay calls, by their plain names, and return to the line that made them.
wrapped_builtins = ['memcpy', 'memmove', 'memset']
foreach name : wrapped_builtins
  tracing_flags += '-fno-builtin-' + name
endforeach
tracing_flags += ['-U_FORTIFY_SOURCE', '-fno-optimize-sibling-calls', '-g1']

# A user's variants may be built by either compiler, and find the header in the kit.
gcc_settings = []
clang_settings = ['-mllvm', '-asan-opt=0']
clang_settings += '-fdebug-info-for-profiling' # or -g1 leaves out a function that inlines nothing
foreach setting : asan_settings
  gcc_settings += '--param=' + setting
  clang_settings += ['-mllvm', '-' + setting]
endforeach
tracing_flags_by_compiler = {'gcc': tracing_flags + gcc_settings, 'clang': tracing_flags + clang_settings}
traced_header = files('traced.h')
tracing_flags += cc.get_id() == 'clang' ? clang_settings : gcc_settings
tracing_flags += '-include' + meson.current_source_dir() / 'traced.h'

tracing_link_flags = ['-Wl,-Bsymbolic']
foreach name : wrapped_builtins + [
  'qsort',
  'pthread_mutex_lock',
  'pthread_mutex_unlock',
  'pthread_rwlock_rdlock',
  'pthread_rwlock_unlock',
  'pthread_rwlock_wrlock',
]
  tracing_link_flags += '-Wl,--wrap=' + name
endforeach

hooks = static_library(
  'hooks',
  'hooks.c',
  include_directories: harness_root,
  c_args: '-fno-sanitize=all',
  install: true,
  install_dir: kit_folders['libraries'],
)
traced_variants = [hooks]
foreach library, build : variant_builds
  traced_variants += static_library(
    'traced_' + library,
    c_args: build['arguments'] + tracing_flags,
    cpp_args: build['arguments'] + tracing_flags,
    kwargs: build['settings'],
  )
endforeach

traced_module = {
  'name_prefix': '',
  'link_args': tracing_link_flags,
  'dependencies': [openmp, peer_links],
}
