# Third parties' libraries as variants. Each is optional: one that is absent gets a descriptor with no
# operations, which says what to install.

# Each: its source, its library below, and whether it is compiled for every instruction set. That
# gains nothing where the work is in a library that came compiled.
peer_table = {
  'entities': {'entt': ['cpp', 'entt', true]},
  'manager': {
    'std_unordered_map': ['cpp', 'std', false],
    'absl_flat_hash_map': ['cpp', 'abseil', true],
    'boost_flat_map': ['cpp', 'boost', true],
    'boost_packed': ['cpp', 'boost', true],
    'khash': ['c', 'khash', true],
    'entt': ['cpp', 'entt', true],
  },
  'collision': {
    'nanoflann': ['cpp', 'nanoflann', true],
    'box2d': ['cpp', 'box2d', false],
    'chipmunk': ['c', 'chipmunk', false],
  },
  'scenegraph': {'cglm': ['c', 'cglm', true]},
  'pool': {'mimalloc': ['cpp', 'mimalloc', false], 'boost_pool': ['cpp', 'boost', false]},
  'squads': {'entt': ['cpp', 'entt', true]},
}

peer_libraries = {
  'std': {'header': 'unordered_map', 'install': 'a C++20 compiler'},
  'abseil': {
    'header': 'absl/container/flat_hash_map.h',
    'pkg-config': 'absl_flat_hash_map',
    'install': 'libabsl-dev (Debian) or libabseil (conda-forge)',
  },
  'boost': {
    'header': 'boost/unordered/unordered_flat_map.hpp',
    'install': 'libboost-headers (conda-forge), or another Boost from 1.81 on',
  },
  'khash': {'header': 'htslib/khash.h', 'install': 'libhts-dev (Debian)'},
  'entt': {'header': 'entt/entity/ranges.hpp', 'install': 'entt (conda-forge), from 3.15 on'},
  'nanoflann': {
    'header': 'nanoflann.hpp',
    'install': 'libnanoflann-dev (Debian) or nanoflann (conda-forge)',
  },
  'box2d': {
    'header': 'box2d/b2_dynamic_tree.h',
    'pkg-config': 'box2d',
    'install': 'libbox2d-dev 2.4 (Debian)',
  },
  'chipmunk': {'header': 'chipmunk/chipmunk.h', 'link': 'chipmunk', 'install': 'chipmunk-dev (Debian)'},
  'cglm': {'header': 'cglm/mat4.h', 'install': 'libcglm-dev (Debian)'},
  'mimalloc': {
    'header': 'mimalloc.h',
    'link': 'mimalloc',
    'install': 'libmimalloc-dev (Debian) or mimalloc (conda-forge)',
  },
}

peer_flags = ['-DNDEBUG']
if get_option('peer_headers') != ''
  peer_flags += '-isystem' + get_option('peer_headers')
endif

# mimalloc also exports malloc and new. With these ahead of it, it serves only those who call it by name.
peer_links = [
  declare_dependency(link_args: '-Wl,--push-state,--no-as-needed,-lstdc++,-lc,--pop-state'),
]
found_libraries = []
foreach name, library : get_option('peers') ? peer_libraries : {}
  cpp = meson.get_compiler('cpp')
  needs = declare_dependency()
  if 'pkg-config' in library
    # CMake would find the system's copy, whose C headers a conda compiler cannot take.
    needs = dependency(library['pkg-config'], method: 'pkg-config', required: false, include_type: 'system')
  elif 'link' in library
    needs = cpp.find_library(library['link'], required: false)
  endif
  if needs.found() and cpp.has_header(library['header'], args: peer_flags, dependencies: needs)
    found_libraries += name
    peer_links += needs
  endif
  if name == 'box2d' and needs.found()
    peer_flags += '-DBOX2D_VERSION="@0@"'.format(needs.version())
  endif
endforeach
if found_libraries.length() == 0
  peer_links = []
endif

peer_sources = {} # by pattern and name, of those that are built
absent_peers = ''
foreach pattern, members : peer_table
  isas = variant_table[pattern]
  foreach name, peer : members
    found = peer[1] in found_libraries
    isas += {name: found and peer[2] ? ['avx2'] : []}
    if found
      peer_sources += {f'@pattern@_@name@': files('..' / pattern / 'peers' / name + '.' + peer[0])}
    else
      cure = get_option('peers') ? 'install ' : 'set -Dpeers=true, and install '
      cure += peer_libraries[peer[1]]['install']
      absent_peers += f'ABSENT(@pattern@, @name@, "@cure@");\n'
    endif
  endforeach
  variant_table += {pattern: isas}
endforeach

absent_source = configure_file(
  input: 'absent.c.in',
  output: 'absent.c',
  configuration: {'ABSENT_PEERS': absent_peers},
)
