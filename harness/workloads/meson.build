workloads_library = static_library(
  'workloads',
  files(
    'collision.c',
    'collision_crowds.c',
    'collision_recording.c',
    'entities.c',
    'history.c',
    'history_frame.c',
    'history_reader.c',
    'hotcold.c',
    'manager.c',
    'manager_ids.c',
    'manager_script.c',
    'particles.c',
    'pool.c',
    'scenegraph.c',
    'squads.c',
  ),
  dependencies: [common, input, openmp],
)
workloads = declare_dependency(
  link_with: workloads_library,
  dependencies: [common, input, openmp],
)
