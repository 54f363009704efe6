google_benchmark = dependency('benchmark', version: '>=1.7', include_type: 'system')

shim_library = static_library(
  'shim',
  files(
    'stopwatch.cpp',
  ),
  dependencies: [google_benchmark],
)
shim = declare_dependency(
  link_with: shim_library,
  include_directories: '.',
  dependencies: [google_benchmark],
)
