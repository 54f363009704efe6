harness_sources += files(
  'difference.c',
  'empty_frame.c',
  'final_state.c',
  'frame_comparison.c',
  'malloc_bytes.c',
  'screening.c',
  'skip_list.c',
  'transcript.c',
  'verify.c',
)
