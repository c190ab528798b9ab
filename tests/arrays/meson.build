test_sources += files(
  'assembly.c',
  'creation.c',
  'dtype_views.c',
  'elements.c',
  'gather.c',
  'huge.c',
  'shorthands.c',
  'subscripts.c',
  'random.c',
  'reduction.c',
  'scatter.c',
  'views.c',
)
