cmocka = dependency('cmocka', required: get_option('tests'), include_type: 'system')
if not cmocka.found()
  message('The unit tests are left out for want of cmocka; scripts/test installs it')
  subdir_done()
endif

# An independent table of event codes to check ours against.
libpfm = cc.find_library('pfm', has_headers: 'perfmon/pfmlib.h', required: false)

support = static_library(
  'support',
  'support.c',
  catalog_source,
  dependencies: [cmocka, core],
)

unit_tests = {
  'collision': {},
  'counter_events': {'dependencies': [libpfm], 'c_args': libpfm.found() ? ['-DHAVE_LIBPFM'] : []},
  'counters': {},
  'crew': {},
  'ecs': {},
  'entities': {},
  'heap': {},
  'history': {'link_args': ['-Wl,--wrap=pthread_rwlock_wrlock']},
  'host': {},
  'hotcold': {},
  'manager': {},
  'memory_limit': {},
  'model': {},
  'packed_simd': {},
  'particles': {},
  'pool': {},
  'sampler': {'link_args': ['-Wl,--wrap=evict', '-Wl,--wrap=preload']},
  'scenegraph': {},
  'slot_map': {},
  'sort': {},
  'squads': {},
  'text': {},
  'verdict': {},
  'workloads': {},
}
foreach name, extra : unit_tests
  program = executable(
    'test_' + name,
    f'test_@name@.c',
    c_args: extra.get('c_args', []),
    link_args: extra.get('link_args', []),
    link_with: support,
    dependencies: [cmocka, core, variants, workloads] + extra.get('dependencies', []),
  )
  test(name, program, suite: 'unit', env: patient_threads, timeout: 300)
endforeach
