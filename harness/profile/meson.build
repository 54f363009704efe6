harness_sources += files(
  'block_map.c',
  'code_map.c',
  'comparison.c',
  'compiler_call.c',
  'data_types.c',
  'event_reader.c',
  'exports.c',
  'figures.c',
  'findings.c',
  'memory_map.c',
  'page.c',
  'profile.c',
  'simulator.c',
  'tallies.c',
  'words.c',
)

# The calls that each library of runtime/ wraps.
runtime_config = configuration_data()
foreach name, flag : runtime_wraps
  runtime_config.set_quoted('KIT_' + name.to_upper() + '_WRAPS', flag)
endforeach
configure_file(output: 'runtime_config.h', configuration: runtime_config)
