# A folder may use those before it in `folders`, and tests/program/test_layout.py holds them to that.
folders = ['base', 'rewrite', 'results', 'present', 'cache', 'patterns', 'race', 'layout', 'profile', 'cli']

harness_root = include_directories('.')
# Only base/os/, base/debug/ and the tests get more of the C library than ISO C has.
posix = declare_dependency(compile_args: ['-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64'])

# Enough to play and compare variants, with no library that a cross-compiler would lack.
bare_sources = files(
  'base/arena.c',
  'base/failure.c',
  'base/hash_map.c',
  'base/names.c',
  'base/os/cpu.c',
  'base/storage.c',
  'base/text.c',
  'base/text_stream.c',
  'race/catalog/catalog.c',
)
subdir('patterns')
# The harness marks what is unknown with NAN. A dependency's flags come after CFLAGS.
exact_floats = declare_dependency(compile_args: no_fast_math + shared_flags)
bare_sources += files('base/os' / system / 'utf16.c')
bare_needs = [cc.find_library('m'), contract, on_windows ? [] : dependency('iconv'), exact_floats, openmp]
bare = declare_dependency(
  link_with: static_library('bare', bare_sources, dependencies: bare_needs),
  include_directories: harness_root,
  dependencies: bare_needs,
)

builtins_template = files('race/catalog/builtins.c.in')
builtins = {'DECLARATIONS': '', 'PATTERNS': '', 'VARIANTS': ''}
foreach pattern, members : variant_table
  builtins += {
    'DECLARATIONS': builtins['DECLARATIONS'] + f'extern const struct workload workload_@pattern@;\n',
    'PATTERNS': builtins['PATTERNS'] + f'&workload_@pattern@, ',
  }
endforeach
foreach symbol : variant_symbols
  builtins += {
    'DECLARATIONS': builtins['DECLARATIONS'] + f'extern const struct cd_variant @symbol@;\n',
    'VARIANTS': builtins['VARIANTS'] + f'&@symbol@, ',
  }
endforeach
builtins_source = configure_file(input: builtins_template, output: 'builtins.c', configuration: builtins)

if not get_option('harness')
  subdir_done()
endif

harness_sources = []
harness_libraries = []
harness_needs = [dependency('jansson', version: '>=2.11', include_type: 'system')]
foreach folder : folders
  if folder != 'patterns'
    subdir(folder)
  endif
endforeach
harness = declare_dependency(
  link_with: static_library(
    'harness',
    harness_sources,
    link_with: harness_libraries,
    dependencies: [bare, harness_needs],
  ),
  sources: program_resources,
  dependencies: [bare, harness_needs],
)
