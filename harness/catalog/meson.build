harness_sources += files(
  'compiler.c',
  'kit.c',
  'library.c',
  'plugins.c',
  'rebuilds.c',
  'toolchain.c',
  'user_cases.c',
  'user_patterns.c',
)

# How users' variants are compiled, and where the kit is: from the installed program, or in this tree.
kit_config = configuration_data()
cpp = meson.get_compiler('cpp')
kit_config.set_quoted('KIT_C_COMPILER', cc.cmd_array()[-1])
kit_config.set_quoted('KIT_CPP_COMPILER', cpp.cmd_array()[-1])
kit_config.set_quoted('KIT_OPTIMIZATION_FLAGS', ' '.join(optimization_flags))
kit_config.set_quoted('KIT_ALIGNMENT_FLAGS', ' '.join(alignment_flags))
kit_config.set_quoted('KIT_SHARED_SOURCES', ' '.join(shared_sources.keys()))
kit_config.set_quoted('KIT_AVX2_FLAGS', ' '.join(isa_flags.get('avx2', [])))
foreach compiler, flags : tracing_flags_by_compiler
  kit_config.set_quoted('KIT_' + compiler.to_upper() + '_TRACING_FLAGS', ' '.join(flags + tracing_link_flags))
endforeach
foreach name, flag : runtime_wraps
  kit_config.set_quoted('KIT_' + name.to_upper() + '_WRAPS', flag)
endforeach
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
