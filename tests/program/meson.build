# The first python3 on PATH is often not the one that has the distribution's packages.
python = disabler()
modules = ['hypothesis', 'jinja2', 'jsonschema', 'matplotlib', 'pytest', 'scipy']
finds_modules = 'import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))'
foreach name : ['python3', '/usr/bin/python3']
  candidate = find_program(name, required: false)
  if candidate.found() and run_command(candidate, '-c', finds_modules, modules, check: false).returncode() == 0
    python = candidate
    break
  endif
endforeach
if is_disabler(python) or get_option('tests').disabled()
  lack = 'a python3 with ' + ', '.join(modules) + '; scripts/test installs them'
  assert(not get_option('tests').enabled(), 'The tests need ' + lack)
  test('check', cacheduel, args: 'check', suite: 'program', timeout: 1800)
  message('Most tests of the program are left out for want of ' + lack)
  subdir_done()
endif

statistics_probe = executable('statistics_probe', 'statistics_probe.c', dependencies: core)

program_tests = [
  'additions',
  'analyze',
  'budgets',
  'causes',
  'check',
  'cliffs',
  'compare',
  'counters',
  'crossovers',
  'export',
  'install',
  'interrupts',
  'layout',
  'machine',
  'mishaps',
  'mutants',
  'page',
  'peers',
  'promises',
  'report',
  'run',
  'scripts',
  'statistics',
  'threads',
  'trace',
  'trace_forms',
  'usage',
]
foreach name : program_tests
  test(
    name,
    python,
    args: ['-B', '-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider', files(f'test_@name@.py')],
    env: patient_threads + {
      'CACHEDUEL_BUILD': meson.project_build_root(),
      'CC': cc.cmd_array()[-1],
      'CACHEDUEL_PYTHON': python.full_path(),
    },
    depends: [cacheduel, cacheduel_planted, statistics_probe, callgrind_player, manual_page],
    suite: 'program',
    timeout: 1800,
    priority: name == 'check' ? 1 : 0, # the longest goes first
  )
endforeach
