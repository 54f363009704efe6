workloads_library = static_library(
  'workloads',
  files(
    'collision.c',
    'collision_crowds.c',
    'collision_recording.c',
    'entities.c',
    'manager.c',
    'manager_ids.c',
    'manager_script.c',
    'particles.c',
  ),
  dependencies: [common, input],
)
workloads = declare_dependency(
  link_with: workloads_library,
  dependencies: [common, input],
)
