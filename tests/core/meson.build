test_sources += files(
  'caches.c',
  'capabilities.c',
  'data_errors.c',
  'errors.c',
  'fusion.c',
  'hooks.c',
  'memory.c',
  'mirrors.c',
  'ownership.c',
  'promotion.c',
  'settings.c',
  'sharing.c',
)
