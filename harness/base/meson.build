harness_sources += files(
  'clang_cl.c',
  'kit.c',
  'stand_in.c',
  'statistics.c',
  'toolchain.c',
  'tracing_flags.c',
  'xz_stream.c',
)

system_sources = files(
  'debug/allocation_types.c',
  'debug/debug_index.c',
  'debug/debug_types.c',
  'debug/entries.c',
  'debug/line_table.c',
  'debug/source_lines.c',
  'debug/type_origin.c',
  'debug/variables.c',
)
subdir('os')

# Where the kit is: from the installed program, or in this tree.
kit_config = configuration_data()
to_prefix = '.'
foreach part : get_option('bindir').split('/')
  to_prefix = part == '.' ? to_prefix : to_prefix / '..'
endforeach
to_prefix = import('fs').is_absolute(get_option('bindir')) ? get_option('prefix') : to_prefix
foreach name, folder : kit_folders
  kit_config.set_quoted('KIT_INSTALLED_' + name.to_upper(), to_prefix / folder)
endforeach
# To join paths also turns Windows's backslashes, which C would read as escapes.
kit_config.set_quoted('KIT_SOURCE_TREE', meson.project_source_root() / '.')
kit_config.set_quoted('KIT_BUILD_TREE', meson.project_build_root() / '.')

# What any traced code is compiled with. The rewriter knows a compiler's assembly by its .ident, and
# a function by its call frame information.
common_flags = ['-fno-lto', '-fno-sanitize=all', '-fident', '-fasynchronous-unwind-tables']
tracing_flags_by_compiler = {'gcc': common_flags, 'clang': common_flags + '-fno-integrated-as'}
# Three registers are left to tracing. Jump tables of bytes would overflow as the code grows, and
# globals that share a base register would count as one.
common_flags = ['-ffixed-x13', '-ffixed-x14', '-ffixed-x15', '-fno-jump-tables', '-mno-outline-atomics']
aarch64_flags = {'gcc': common_flags + '-fno-section-anchors', 'clang': common_flags + '-mno-global-merge'}
# And a module that the harness loads. Clang's -g1 alone leaves out a function that inlines nothing.
common_flags = ['-g1', '-Wa,--count-instructions']
module_flags = {'gcc': common_flags, 'clang': common_flags + '-fdebug-info-for-profiling'}

foreach compiler, flags : tracing_flags_by_compiler
  kit_config.set_quoted(compiler.to_upper() + '_TRACING_FLAGS', ' '.join(flags))
  kit_config.set_quoted(compiler.to_upper() + '_AARCH64_FLAGS', ' '.join(aarch64_flags[compiler]))
endforeach
configure_file(output: 'kit_config.h', configuration: kit_config)
