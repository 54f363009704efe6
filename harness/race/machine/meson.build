google_benchmark = dependency('benchmark', version: '>=1.7', include_type: 'system')

harness_needs += google_benchmark
harness_sources += files('stopwatch.cpp')

# Meson adds flags of its own, so they are taken from the commands that it runs.
harness_sources += custom_target(
  output: 'build_flags.h',
  command: [
    python,
    meson.project_source_root() / 'scripts/lib/record_flags.py',
    meson.project_build_root() / 'compile_commands.json',
  ],
  capture: true,
  build_always_stale: true,
)

sanitizer = get_option('b_sanitize') == 'none' ? '' : get_option('b_sanitize')

build_config = configuration_data()
build_config.set_quoted('BUILD_VERSION', meson.project_version())
build_config.set_quoted('BUILD_COMPILER', cc.get_id() + ' ' + cc.version())
build_config.set_quoted('BUILD_TYPE', get_option('buildtype'))
build_config.set_quoted('BUILD_SANITIZER', sanitizer)
build_config.set_quoted('BUILD_BENCHMARK_VERSION', google_benchmark.version())
build_config.set10('BUILD_OPTIMIZED', variants_optimized)
build_config.set10(
  'BUILD_INSTRUMENTED',
  sanitizer != '' or get_option('b_coverage') or ' '.join(get_option('c_args')).contains('-fsanitize'),
)
configure_file(output: 'build_config.h', configuration: build_config)

harness_sources += vcs_tag(
  command: ['git', 'describe', '--always', '--dirty', '--abbrev=12'],
  fallback: 'unknown',
  input: 'build_commit.h.in',
  output: 'build_commit.h',
)

foreach isa, flags : isa_flags
  harness_libraries += static_library(
    'probe_' + isa,
    'probe_kernels.c',
    include_directories: harness_root,
    c_args: variant_flags + flags + f'-DPROBE_KERNELS=probe_kernels_@isa@',
  )
endforeach
