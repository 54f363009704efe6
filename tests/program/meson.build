modules = ['hypothesis', 'jinja2', 'jsonschema', 'matplotlib', 'pytest', 'scipy']
finds_modules = 'import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))'
if get_option('tests').disabled() or run_command(python, '-c', finds_modules, modules, check: false).returncode() != 0
  lack = ', '.join(modules) + ' in ' + python.full_path() + '; scripts/test installs them'
  assert(not get_option('tests').enabled(), 'The tests need ' + lack)
  test('check', cacheduel, args: 'check', suite: 'program', timeout: 1800)
  message('Most tests of the program are left out for want of ' + lack)
  subdir_done()
endif

statistics_probe = executable('statistics_probe', 'statistics_probe.c', dependencies: harness)
program_tests = [
  'all_work',
  'analyze',
  'as_in_a_program',
  'budgets',
  'causes',
  'check',
  'checkpoints',
  'cliffs',
  'commands',
  'compare',
  'core_kinds',
  'counters',
  'crossovers',
  'docs',
  'duel_mistakes',
  'emit',
  'explanations',
  'export',
  'frame_function',
  'gates',
  'install',
  'interrupts',
  'late_faults',
  'layout',
  'lessons',
  'like_with_like',
  'machine',
  'mishaps',
  'mutants',
  'own_duels',
  'own_pages',
  'page',
  'peers',
  'pinned',
  'plugins',
  'privacy',
  'profile_advice',
  'profile_builds',
  'profile_calls',
  'profile_figures',
  'profile_outputs',
  'profile_page',
  'profile_processes',
  'profile_runs',
  'profile_types',
  'promises',
  'report',
  'results_files',
  'run',
  'scripts',
  'side_by_side',
  'spoiled',
  'starters',
  'statistics',
  'struct_classes',
  'struct_layouts',
  'struct_mistakes',
  'summary',
  'threads',
  'tolerance',
  'toolchains',
  'trace',
  'trace_doubts',
  'trace_forms',
  'tracing',
  'usage',
  'workers',
]
foreach name : program_tests
  test(
    name,
    python,
    args: ['-B', '-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider', files(f'test_@name@.py')],
    env: patient_threads + {
      'CACHEDUEL_BUILD': meson.project_build_root(),
      'CC': cc.cmd_array()[-1],
    },
    depends: [cacheduel, cacheduel_planted, statistics_probe, stopping_simulation, callgrind_driver, manual_page]
    + compiler_wrappers,
    suite: 'program',
    timeout: 1800,
    priority: name == 'check' ? 1 : 0, # the longest goes first
  )
endforeach
