harness_sources += files(
  'answer_comparison.c',
  'difference.c',
  'empty_frame.c',
  'final_state.c',
  'float_error.c',
  'frame_comparison.c',
  'malloc_bytes.c',
  'record_comparison.c',
  'screening.c',
  'skip_list.c',
  'transcript.c',
  'verify.c',
)
