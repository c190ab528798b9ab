python.install_sources('sitecustomize.py', subdir: 'lazulite/_startup', pure: false)
configure_file(input: 'sitecustomize.py', output: 'sitecustomize.py', copy: true)
