# The contracts, for <cacheduel/PATTERN.h>, and what a copy of one of our variants includes.
contract_headers = ['variant.h', 'duel.h', 'duel.hpp', 'layout.h', 'layout_case.h', 'vectors.h', 'lift.h']
foreach pattern, _ : variant_table
  contract_headers += pattern / pattern + '.h'
endforeach
foreach header : contract_headers + '../runtime/profile.h'
  configure_file(
    input: meson.project_source_root() / 'variants' / header,
    output: '@PLAINNAME@',
    copy: true,
    install_dir: kit_folders['headers'] / 'cacheduel',
  )
endforeach
