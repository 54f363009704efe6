cmocka = dependency('cmocka', required: get_option('tests'), include_type: 'system')
if not cmocka.found()
  message('The unit tests are left out for want of cmocka; scripts/test installs it')
  subdir_done()
endif

# An independent table of event codes to check ours against.
libpfm = cc.find_library('pfm', has_headers: 'perfmon/pfmlib.h', required: false)

support = declare_dependency(
  link_whole: static_library('support', 'support.c', builtins_source, dependencies: [cmocka, harness, posix]),
  include_directories: '.',
  dependencies: [cmocka, harness, posix, variants],
)

# Each is in the folder of its subject, and has what it needs besides.
unit_tests = {
  'base/counter_events': {'dependencies': [libpfm], 'c_args': libpfm.found() ? ['-DHAVE_LIBPFM'] : []},
  'base/counters': {},
  'base/debug_file': {},
  'base/growing_file': {},
  'base/host': {},
  'base/memory_limit': {},
  'base/pages': {},
  'base/text': {},
  'base/text_stream': {},
  'base/thread_team': {},
  'cache/frame_study': {},
  'cache/stream': {},
  'cache/tracer': {},
  'layout/array_cost': {},
  'layout/groupings': {},
  'layout/packing': {},
  'layout/recommendation': {},
  'layout/tokens': {},
  'patterns/cells': {},
  'patterns/columns': {},
  'patterns/intern_table': {},
  'patterns/row_reader': {},
  'patterns/sort': {},
  'patterns/table_shape': {},
  'patterns/workloads': {},
  'profile/block_map': {},
  'profile/bursts': {},
  'profile/compiler_call': {'link_args': ['-Wl,--wrap=identify_compiler']},
  'profile/tallies': {},
  'race/catalog': {},
  'race/comparison': {},
  'race/effective_cache': {},
  'race/heap': {},
  'race/limits': {},
  'race/narrowing': {},
  'race/period': {},
  'race/plan': {},
  'race/sampler': {'link_args': ['-Wl,--wrap=evict', '-Wl,--wrap=preload']},
  'race/schedule': {},
  'race/selection': {},
  'race/skip_list': {},
  'race/transcript': {},
  'race/verdict': {},
  'race/wording': {},
  'race/worker': {},
  'rewrite/x86_decoder': {
    'sources': files('../../harness/rewrite/machine.c', '../../harness/rewrite/x86_decoder.c'),
  },
  'variants/collision': {},
  'variants/ecs': {},
  'variants/entities': {},
  'variants/flat_simd': {},
  'variants/history': {'link_args': ['-Wl,--wrap=pthread_rwlock_wrlock']},
  'variants/hotcold': {},
  'variants/manager': {},
  'variants/packed_simd': {},
  'variants/particles': {},
  'variants/pool': {},
  'variants/scenegraph': {},
  'variants/slot_map': {},
  'variants/squads': {},
}
foreach subject, extra : unit_tests
  parts = subject.split('/')
  program = executable(
    'test_' + parts[1],
    parts[0] / 'test_' + parts[1] + '.c',
    extra.get('sources', []),
    c_args: extra.get('c_args', []),
    link_args: extra.get('link_args', []),
    dependencies: [support] + extra.get('dependencies', []),
  )
  test(parts[1], program, suite: 'unit', env: patient_threads, timeout: 300)
endforeach
