# How users' variants are compiled.
compiler_config = configuration_data()
cpp = meson.get_compiler('cpp')
compiler_config.set_quoted('KIT_C_COMPILER', is_foreign ? 'gcc' : cc.cmd_array()[-1].replace('\\', '/'))
compiler_config.set_quoted('KIT_CPP_COMPILER', is_foreign ? 'g++' : cpp.cmd_array()[-1].replace('\\', '/'))
compiler_config.set_quoted('KIT_OPTIMIZATION_FLAGS', ' '.join(optimization_flags))
compiler_config.set_quoted('KIT_ALIGNMENT_FLAGS', ' '.join(alignment_flags))
compiler_config.set_quoted('KIT_SHARED_SOURCES', ' '.join(shared_sources.keys()))
compiler_config.set_quoted('KIT_AVX2_FLAGS', ' '.join(isa_flags.get('avx2', [])))
compiler_config.set_quoted('KIT_AVX512_FLAGS', ' '.join(isa_flags.get('avx512', [])))
foreach compiler, flags : module_flags
  compiler_config.set_quoted('KIT_' + compiler.to_upper() + '_MODULE_FLAGS', ' '.join(flags))
endforeach
configure_file(output: 'compiler_config.h', configuration: compiler_config)
