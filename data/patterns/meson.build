foreach name : [
  'butterfly',
  'grid-broadcast',
  'grid',
  'halo-core',
  'halo1d',
  'halo2d',
  'halo3d',
  'master-workers',
  'ring',
  'tree-reduction',
  'wavefront',
]
  configure_file(input: name + '.ari', output: name + '.ari', copy: true, install_dir: own_datadir / 'patterns')
endforeach
