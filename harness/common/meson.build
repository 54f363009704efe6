common_library = static_library(
  'common',
  files(
    'choices.c',
    'failure.c',
    'observer.c',
    'sort.c',
    'storage.c',
    'text.c',
  ),
  dependencies: [contract, posix],
)
common = declare_dependency(
  link_with: common_library,
  include_directories: '.',
  dependencies: [contract, posix],
)
