# What the program reads while it runs: here as in an installed copy.
kit_folders = {
  'headers': get_option('includedir'),
  'data': get_option('datadir') / 'cacheduel',
  'libraries': get_option('libdir') / 'cacheduel',
}

subdir('cacheduel')
