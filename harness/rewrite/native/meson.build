# A cross build needs an assembler that runs on the machine that builds.
add_languages('c', native: true)
assembler = executable(
  'as',
  assembler_sources + tool_sources['linux'],
  include_directories: harness_root,
  c_args: '-Wno-missing-field-initializers',
  dependencies: [meson.get_compiler('c', native: true).find_library('m'), posix],
  native: true,
)
assembler_folder = meson.current_build_dir()
# Debian's MinGW has the path of its `as` built in. By any other name, it looks where -B says.
finding_flags = on_windows ? ['-specs=' + meson.current_source_dir() / 'assembler.specs'] : []
