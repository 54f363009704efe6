harness_sources += files(
  'encoder.c',
  'format.c',
  'json_file.c',
  'merge.c',
  'migration.c',
  'origin.c',
  'reader.c',
  'reason.c',
  'results.c',
  'settings.c',
  'warning.c',
  'writer.c',
)
