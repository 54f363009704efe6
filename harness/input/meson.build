input_library = static_library(
  'input',
  files(
    'trace.c',
    'trace_table.c',
  ),
  dependencies: [common],
)
input = declare_dependency(
  link_with: input_library,
  include_directories: '.',
  dependencies: [common],
)
