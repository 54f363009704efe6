# Each layer sees the headers of those that it depends on, and no others:
#   cli -> core -> cachesim, platform, shim      workloads -> contract <- variants
# with input and common below both chains.
posix = declare_dependency(compile_args: '-D_GNU_SOURCE', dependencies: cc.find_library('m'))

subdir('common')
subdir('input')
subdir('workloads')
subdir('cachesim')
subdir('platform')
subdir('shim')
subdir('core')
subdir('cli')
