# Everything for scripts/bench and scripts/test, on a Linux without apt or without root.
name: cacheduel
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - meson >=1.0.1
  - ninja
  - pkg-config
  - benchmark
  - libhwloc
  - libxml2-devel # hwloc's pkg-config file asks for it
  - jansson
  - libdwarf-dev
  - elfutils # for libelf
  - zlib # elfutils' pkg-config files ask for it
  - liblzma-devel
  - valgrind # only to check the cache model against
  - cmocka
  - entt # these six are peers, and optional
  - libabseil
  - libboost-headers
  - mimalloc
  - nanoflann <1.5.1|>1.6.1 # those in between crash on units at one position
  - unordered_dense
  - python >=3.10
  - matplotlib-base >=3.6
  - jinja2
  - pytest
  - hypothesis
  - jsonschema
  - scipy
