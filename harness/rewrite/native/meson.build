# A cross build needs an assembler that runs on the machine that builds.
add_languages('c', native: true)
assembler = executable(
  'as',
  assembler_sources,
  include_directories: harness_root,
  c_args: '-Wno-missing-field-initializers',
  dependencies: [meson.get_compiler('c', native: true).find_library('m'), posix],
  native: true,
)
assembler_folder = meson.current_build_dir()
