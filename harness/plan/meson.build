harness_sources += files(
  'bisection.c',
  'limits.c',
  'narrowing.c',
  'plan_sweeps.c',
  'planner.c',
  'planning.c',
  'preset.c',
  'selection.c',
  'threshold_search.c',
)
