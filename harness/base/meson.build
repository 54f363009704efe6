harness_sources += files(
  'kit.c',
  'statistics.c',
  'toolchain.c',
)

system_sources = files(
  'debug/allocation_types.c',
  'debug/debug_index.c',
  'debug/debug_types.c',
  'debug/source_lines.c',
)
subdir('os')

# Where the kit is: from the installed program, or in this tree.
kit_config = configuration_data()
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
