project(
  'cacheduel',
  'c',
  'cpp',
  version: '2.0.0',
  license: 'MIT',
  meson_version: '>=1.0.1',
  default_options: ['buildtype=release', 'c_std=c11', 'cpp_std=c++17', 'warning_level=3'],
)

cc = meson.get_compiler('c')

# Each has a folder in harness/base/os/ and in runtime/.
on_windows = host_machine.system() == 'windows'
system = on_windows ? 'windows' : 'linux'

# Without contraction, floats are the same on every compiler and processor. Without alignment, one
# loop runs at different speeds depending on where the linker puts it.
alignment_flags = cc.get_supported_arguments('-falign-loops=64', '-falign-functions=64')
shared_flags = ['-ffp-contract=off'] + alignment_flags
add_project_arguments(shared_flags, language: 'c')

# For after CFLAGS, which may have -ffast-math. Clang warns when that is undone.
no_fast_math = ['-fno-fast-math'] + cc.get_supported_arguments('-Wno-overriding-t-option', '-Wno-overriding-option')

# Tables leave out the fields that are zero, which is how they can grow.
add_project_arguments('-Wshadow', '-Wmissing-prototypes', '-Wno-missing-field-initializers', language: 'c')

if on_windows
  # MinGW's own printf knows C99's formats, but its compiler checks them against Microsoft's old ones.
  windows_flags = ['-D_WIN32_WINNT=0x0A00', '-D__USE_MINGW_ANSI_STDIO=1', '-Wno-format']
  # GCC may spill AVX registers with aligned moves to a stack that is not aligned.
  windows_flags += cc.get_supported_arguments('-Wa,-muse-unaligned-vector-move')
  add_project_arguments(windows_flags, language: ['c', 'cpp'])
  add_project_link_arguments('-Wl,--stack,8388608', language: ['c', 'cpp'])
endif

if get_option('b_lto')
  error('Link-time optimisation could merge a variant with the harness that times it: leave b_lto off')
endif

openmp = [dependency('openmp', language: 'c'), dependency('threads')]

subdir('variants')
subdir('kit')
subdir('runtime')
subdir('harness')

bare_check = executable(
  'bare-check',
  'tests/bare_check.c',
  builtins_source,
  dependencies: [bare, posix, variants],
)
if not get_option('harness')
  test('bare-check', bare_check, timeout: 600)
  subdir_done()
endif

# `analyze` loads this. In the program itself, a linker could put a traced function in the place of a
# timed one.
cacheduel_traced = shared_module(
  'cacheduel-traced',
  kwargs: traced_module,
  link_whole: traced_variants,
  install: true,
  install_dir: kit_folders['libraries'],
)

cacheduel = executable(
  'cacheduel',
  builtins_source,
  link_depends: [cacheduel_traced, runtime_libraries['program']],
  dependencies: [harness, variants],
  install: true,
)

# The compiler wrappers as one word each, for build systems that take no more.
compiler_wrappers = []
foreach name : ['cc', 'c++', 'gcc', 'g++', 'clang', 'clang++'] + (on_windows ? ['clang-cl'] : [])
  if on_windows # which lets few users make links
    compiler_wrappers += executable('cacheduel-' + name, 'harness/base/os/windows/wrapper.c', install: true)
    continue
  endif
  compiler_wrappers += custom_target(
    command: [find_program('ln'), '-sf', 'cacheduel', '@OUTPUT@'],
    output: 'cacheduel-' + name,
    depends: cacheduel,
    build_by_default: true,
  )
  install_symlink('cacheduel-' + name, pointing_to: 'cacheduel', install_dir: get_option('bindir'))
endforeach

subdir('kit/install')
subdir(on_windows ? 'tests/windows' : 'tests')
