patterns = []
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
  patterns += fs.copyfile(name + '.ari', install: true, install_dir: own_datadir / 'patterns')
endforeach
