harness_sources += files(
  'page.c',
  'page_markdown.c',
  'page_report.c',
  'page_terminal.c',
  'sentence.c',
  'struct_picture.c',
  'terminal.c',
)
