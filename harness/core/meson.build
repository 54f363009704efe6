jansson = dependency('jansson', version: '>=2.11', include_type: 'system')

# Results name no path, so flags that hold one are left out.
recorded_flags = []
foreach flag : get_option('c_args') + variant_flags
  if not flag.contains('/') and not flag.contains('\\') and flag not in ['-isystem', '-I', '-include']
    recorded_flags += flag
  endif
endforeach
flags_text = ' '.join(recorded_flags)
sanitizer = get_option('b_sanitize') == 'none' ? '' : get_option('b_sanitize')

build_config = configuration_data()
build_config.set_quoted('BUILD_VERSION', meson.project_version())
build_config.set_quoted('BUILD_COMPILER', cc.get_id() + ' ' + cc.version())
build_config.set_quoted('BUILD_FLAGS', flags_text)
build_config.set_quoted('BUILD_TYPE', get_option('buildtype'))
build_config.set_quoted('BUILD_SANITIZER', sanitizer)
build_config.set_quoted('BUILD_BENCHMARK_VERSION', google_benchmark.version())
build_config.set10('BUILD_OPTIMIZED', variants_optimized)
build_config.set10(
  'BUILD_INSTRUMENTED',
  sanitizer != '' or get_option('b_coverage') or flags_text.contains('-fsanitize'),
)
configure_file(output: 'build_config.h', configuration: build_config)

# How users' variants are compiled, and where the kit is: from the installed program, or in this tree.
kit_config = configuration_data()
cpp = meson.get_compiler('cpp')
kit_config.set_quoted('KIT_C_COMPILER', cc.cmd_array()[-1])
kit_config.set_quoted('KIT_CPP_COMPILER', cpp.cmd_array()[-1])
kit_config.set_quoted('KIT_FLAGS', ' '.join(variant_flags))
kit_config.set_quoted('KIT_AVX2_FLAGS', ' '.join(isa_flags.get('avx2', [])))
kit_config.set_quoted('KIT_TRACING_FLAGS', ' '.join(pathless_tracing_flags + tracing_link_flags))
to_prefix = '.'
foreach _ : get_option('bindir').split('/')
  to_prefix = to_prefix / '..'
endforeach
to_prefix = get_option('bindir').startswith('/') ? get_option('prefix') : to_prefix
foreach name, folder : kit_folders
  kit_config.set_quoted('KIT_INSTALLED_' + name.to_upper(), to_prefix / folder)
endforeach
kit_config.set_quoted('KIT_SOURCE_TREE', meson.project_source_root())
kit_config.set_quoted('KIT_BUILD_TREE', meson.project_build_root())
configure_file(output: 'kit_config.h', configuration: kit_config)

build_commit = vcs_tag(
  command: ['git', 'describe', '--always', '--dirty', '--abbrev=12'],
  fallback: 'unknown',
  input: 'build_commit.h.in',
  output: 'build_commit.h',
)

probe_kernels = []
foreach isa, flags : isa_flags
  probe_kernels += static_library(
    'probe_' + isa,
    'probe_kernels.c',
    c_args: variant_flags + flags + f'-DPROBE_KERNELS=probe_kernels_@isa@',
  )
endforeach

# Its loops have to be the same code in every kind of build.
yardstick = static_library(
  'yardstick',
  'yardstick.c',
  c_args: ['-O2', '-fno-sanitize=all'] + shared_flags,
  dependencies: [common, platform],
)

core_library = static_library(
  'core',
  files(
    'additions.c',
    'analysis.c',
    'analysis_json.c',
    'budget_json.c',
    'build.c',
    'cache_spec.c',
    'cache_state.c',
    'catalog.c',
    'change.c',
    'compiler.c',
    'concerns.c',
    'conclusions.c',
    'difference.c',
    'duel.c',
    'duel_json.c',
    'duel_warnings.c',
    'frame_times.c',
    'geometry_choice.c',
    'heap.c',
    'heap_layout.c',
    'hot_lines.c',
    'json_values.c',
    'kit.c',
    'ledger.c',
    'limit.c',
    'machine_json.c',
    'measure.c',
    'merge.c',
    'narrowing.c',
    'picture_json.c',
    'plan.c',
    'plan_sweeps.c',
    'planner.c',
    'player.c',
    'preset.c',
    'probe.c',
    'referee.c',
    'results.c',
    'rig.c',
    'sampler.c',
    'selection.c',
    'series.c',
    'statistics.c',
    'sweep_json.c',
    'traced_code.c',
    'tracer.c',
    'transcript.c',
    'trial.c',
    'verdict.c',
    'verify.c',
    'watch.c',
  ),
  build_commit,
  link_with: probe_kernels + yardstick,
  dependencies: [cachesim, common, input, jansson, platform, shim],
)
core = declare_dependency(
  link_with: core_library,
  include_directories: '.',
  dependencies: [cachesim, common, input, jansson, platform, shim],
)
