harness_sources += files(
  'deferred_work.c',
  'frame_times.c',
  'measure.c',
  'measurement.c',
  'noise.c',
  'phase_times.c',
  'process_run.c',
  'rescheduling.c',
  'sampler.c',
  'schedule.c',
  'scrutiny.c',
  'stray_work.c',
)

# Its loops have to be the same code in every kind of build.
harness_libraries += static_library(
  'calibration',
  'calibration.c',
  c_args: ['-O2', '-fno-sanitize=all'] + shared_flags,
  dependencies: bare,
)
