harness_sources += files(
  'encoder.c',
  'format.c',
  'merge.c',
  'migration.c',
  'origin.c',
  'profile_format.c',
  'reader.c',
  'results.c',
  'source_text.c',
  'writer.c',
)
