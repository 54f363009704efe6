# Third parties' libraries as variants. Each is optional: one that is absent gets a descriptor with no
# operations, which says what to install.

# Each: the ending of its source, and its library below.
peer_table = {
  'entities': {'entt': ['cpp', 'entt']},
  'manager': {
    'std_unordered_map': ['cpp', 'std'],
    'absl_flat_hash_map': ['cpp', 'abseil'],
    'boost_flat_map': ['cpp', 'boost'],
    'boost_packed': ['cpp', 'boost'],
    'unordered_dense': ['cpp', 'unordered_dense'],
    'khash': ['c', 'khash'],
    'entt': ['cpp', 'entt'],
  },
  'collision': {
    'nanoflann': ['cpp', 'nanoflann'],
    'box2d': ['cpp', 'box2d'],
    'chipmunk': ['c', 'chipmunk'],
  },
  'scenegraph': {'cglm': ['c', 'cglm']},
  'pool': {'mimalloc': ['cpp', 'mimalloc'], 'boost_pool': ['cpp', 'boost'], 'colony': ['cpp', 'colony']},
  'squads': {'entt': ['cpp', 'entt']},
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
    'install': 'libboost-dev (Debian 13) or libboost-headers (conda-forge), from 1.81 on',
  },
  'unordered_dense': {'header': 'ankerl/unordered_dense.h', 'install': 'unordered_dense (conda-forge)'},
  'colony': {'header': 'plf_colony.h', 'install': 'libplf-colony-dev (Debian)'},
  'khash': {'header': 'htslib/khash.h', 'install': 'libhts-dev (Debian)'},
  'entt': {'header': 'entt/entity/ranges.hpp', 'install': 'entt (conda-forge), from 3.15 on'},
  'nanoflann': {
    'header': 'nanoflann.hpp',
    # The versions in between crash on a pile of units at one position.
    'condition': 'NANOFLANN_VERSION < 0x151 || NANOFLANN_VERSION > 0x161',
    'install': 'libnanoflann-dev (Debian) or nanoflann (conda-forge), but no version from 1.5.1 to 1.6.1',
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

# As a game ships them. From 1.4 on, Meson switches on the standard library's checks unless told not to.
peer_flags = ['-DNDEBUG', '-U_GLIBCXX_ASSERTIONS', '-U_LIBCPP_ENABLE_ASSERTIONS', '-U_LIBCPP_HARDENING_MODE']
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
  is_usable = needs.found() and cpp.has_header(library['header'], args: peer_flags, dependencies: needs)
  if is_usable and 'condition' in library
    check = '#include <@0@>\nstatic_assert(@1@);'.format(library['header'], library['condition'])
    is_usable = cpp.compiles(check, args: peer_flags, name: f'a usable version of @name@')
  endif
  if is_usable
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

peer_names = {} # by pattern
peer_sources = []
absent_symbols = []
absent_peers = ''
foreach pattern, members : peer_table
  names = []
  foreach name, peer : members
    names += name
    if peer[1] in found_libraries
      peer_sources += files('..' / pattern / 'peers' / name + '.' + peer[0])
    else
      cure = get_option('peers') ? 'install ' : 'set -Dpeers=true, and install '
      cure += peer_libraries[peer[1]]['install']
      absent_symbols += f'cd_variant_@pattern@_@name@'
      absent_peers += f'ABSENT(@pattern@, @name@, "@cure@");\n'
    endif
  endforeach
  peer_names += {pattern: names}
endforeach

absent_source = configure_file(
  input: 'absent.c.in',
  output: 'absent.c',
  configuration: {'ABSENT_PEERS': absent_peers},
)
