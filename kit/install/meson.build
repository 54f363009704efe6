starters = files('../starters/duel.c', '../starters/duel.cpp', '../starters/layout.c', '../starters/layout.cpp')
foreach pattern, _ : variant_table
  starters += files('../starters' / pattern + '.c')
endforeach
# Built only so that the compiler and the linter see them.
static_library(
  'starters',
  starters + files(
    '../../examples/false_sharing.c',
    '../../examples/flow_field.c',
    '../../examples/layout_random_access.c',
    '../../examples/layout_rare_fields.c',
    '../../examples/layout_streaming.c',
    '../../examples/open_list.cpp',
    '../../examples/profile/swarm.cpp',
    '../../examples/record_trace.c',
  ),
  include_directories: '..',
  dependencies: openmp,
  c_args: '-D_GNU_SOURCE',
  cpp_args: '-Wno-missing-field-initializers',
  override_options: 'cpp_std=c++20',
)
static_library('lift_example', files('../../examples/lift_particles.c'), include_directories: ['../../variants', '../../variants/particles'])

install_data(starters, install_dir: kit_folders['data'] / 'starters')
install_subdir(meson.project_source_root() / 'examples', install_dir: kit_folders['data'])
install_subdir(meson.project_source_root() / 'variants', install_dir: kit_folders['data'])
install_subdir(
  meson.project_source_root() / 'scripts/cacheduel_report',
  install_dir: kit_folders['data'],
  exclude_directories: '__pycache__',
)
install_subdir(
  meson.project_source_root() / 'docs',
  install_dir: get_option('datadir') / 'doc/cacheduel',
  strip_directory: true,
)
install_data(files('../../CHANGELOG.md', '../../LICENSE'), install_dir: get_option('datadir') / 'doc/cacheduel')
install_data(
  'completion.bash',
  rename: 'cacheduel',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)

import('pkgconfig').generate(
  name: 'cacheduel',
  description: 'The contracts of cacheduel, for building a variant as a shared library',
  extra_cflags: '-ffp-contract=off',
  install_dir: get_option('libdir') / 'pkgconfig',
)

manual_page = []
if meson.can_run_host_binaries() and not on_windows
  manual_page = custom_target(
    command: [find_program('man_page.sh'), cacheduel],
    output: 'cacheduel.1',
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
