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
    'history_recording.c',
    'hotcold.c',
    'manager.c',
    'manager_ids.c',
    'manager_recording.c',
    'manager_script.c',
    'particles.c',
    'pool.c',
    'pool_recording.c',
    'scenegraph.c',
    'squads.c',
    'stays.c',
  ),
  dependencies: [common, input, openmp],
)
workloads = declare_dependency(
  link_with: workloads_library,
  dependencies: [common, input, openmp],
)
