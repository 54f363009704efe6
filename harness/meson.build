# Each layer sees the headers of those that it depends on, and no others:
#   cli -> core -> shim, cachesim -> platform      workloads -> contract <- variants
# with input and common below both chains.
posix = declare_dependency(compile_args: '-D_GNU_SOURCE', dependencies: cc.find_library('m'))

subdir('common')
subdir('input')
subdir('workloads')

catalog_template = files('core/catalog_lists.c.in')
catalog = {'DECLARATIONS': '', 'WORKLOADS': '', 'VARIANTS': ''}
foreach pattern, members : variant_table
  catalog += {
    'DECLARATIONS': catalog['DECLARATIONS'] + f'extern const struct workload workload_@pattern@;\n',
    'WORKLOADS': catalog['WORKLOADS'] + f'&workload_@pattern@, ',
  }
endforeach
foreach symbol : variant_symbols
  catalog += {
    'DECLARATIONS': catalog['DECLARATIONS'] + f'extern const struct cd_variant @symbol@;\n',
    'VARIANTS': catalog['VARIANTS'] + f'&@symbol@, ',
  }
endforeach
catalog_source = configure_file(
  input: catalog_template,
  output: 'catalog_lists.c',
  configuration: catalog,
)

if not get_option('harness')
  subdir_done()
endif

subdir('platform')
subdir('cachesim')
subdir('shim')
subdir('core')
subdir('cli')
