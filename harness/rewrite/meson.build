assembler_sources = portable_tool_sources + files(
  '../base/arena.c',
  '../base/failure.c',
  '../base/hash_map.c',
  '../base/storage.c',
  '../base/text.c',
  'aarch64.c',
  'assembler.c',
  'clang_jobs.c',
  'function.c',
  'library_calls.c',
  'machine.c',
  'outline.c',
  'record.c',
  'rewriter.c',
  'x86_64.c',
  'x86_decoder.c',
  'x86_outline.c',
)

# Compilers look for it by its name, so it has a folder to itself.
assembler = executable(
  'as',
  assembler_sources + tool_sources[system],
  program_resources,
  include_directories: harness_root,
  dependencies: [cc.find_library('m'), posix, on_windows ? cc.find_library('ntdll') : []],
  install: true,
  install_dir: kit_folders['libraries'] / 'assembler',
)
assembler_folder = meson.current_build_dir()
finding_flags = []
if meson.is_cross_build()
  subdir('native')
endif

# The variants, compiled a second time. Each includes a header that changes with the assembler, in its
# text too, or ccache would answer with what an earlier assembler wrote.
assembler_stamp = custom_target(
  command: ['sh', '-c', 'echo "typedef int cd_assembler_$(cksum <"$0" | cut -d" " -f1);"', '@INPUT@'],
  capture: true,
  input: assembler,
  output: 'assembler_stamp.h',
)
compiler = cc.get_id() == 'clang' ? 'clang' : 'gcc'
tracing_flags = tracing_flags_by_compiler[compiler] + module_flags[compiler]
tracing_flags += host_machine.cpu_family() == 'aarch64' ? aarch64_flags[compiler] : []
tracing_flags += ['-B' + assembler_folder + '/', '-Wa,--compiler=' + cc.cmd_array()[-1]] + finding_flags
tracing_flags += '-include' + assembler_stamp.full_path()

traced_variants = [runtime_libraries['module']]
foreach library, build : variant_builds
  traced_variants += static_library(
    'traced_' + library,
    assembler_stamp,
    c_args: build['arguments'] + tracing_flags,
    cpp_args: build['arguments'] + tracing_flags,
    kwargs: build['settings'],
  )
endforeach

traced_module = {
  'name_prefix': '',
  'link_args': on_windows ? [] : '-Wl,-Bsymbolic',
  'dependencies': [openmp, peer_links],
}
