input_library = static_library(
  'input',
  files(
    'cells.c',
    'columns.c',
    'layout.c',
    'roll.c',
    'text_stream.c',
    'trace.c',
    'trace_table.c',
  ),
  dependencies: [common, dependency('iconv')],
)
input = declare_dependency(
  link_with: input_library,
  include_directories: '.',
  dependencies: [common, dependency('iconv')],
)
