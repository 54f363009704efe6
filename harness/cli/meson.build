cli_library = static_library(
  'cli',
  files(
    'check.c',
    'doctor.c',
    'export.c',
    'export_csv.c',
    'export_gbench.c',
    'export_markdown.c',
    'list.c',
    'main.c',
    'options.c',
    'progress.c',
    'replay.c',
    'report.c',
    'run.c',
    'session.c',
    'table.c',
    'verdict_text.c',
  ),
  c_args: '-DSCRIPTS_FOLDER="@0@"'.format(meson.project_source_root() / 'scripts'),
  dependencies: [core],
)
cli = declare_dependency(
  link_with: cli_library,
  dependencies: [core],
)
