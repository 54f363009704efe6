test('bare-check', bare_check, timeout: 600)
if get_option('tests').disabled() or meson.is_cross_build()
  subdir_done()
endif

# These also run under Wine, from .ci/windows. The other tests need Linux.
test('check', cacheduel, args: 'check', timeout: 1800)
foreach name : ['own_code', 'suite']
  test(
    name,
    python,
    args: ['-B', '-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider', files(f'test_@name@.py')],
    env: {'WINDOWS_CACHEDUEL': cacheduel.full_path()},
    depends: [cacheduel, compiler_wrappers],
    is_parallel: false,
    timeout: 1800,
  )
endforeach
