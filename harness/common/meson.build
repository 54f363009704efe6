bare_sources += files(
  'arena.c',
  'choices.c',
  'failure.c',
  'hash_map.c', 'message.c',
  'sort.c',
  'storage.c',
  'text.c',
)
