"""`python -m lazulite run` puts this folder on PYTHONPATH, so Python runs this as it starts.

So does each Python that the program starts, which is how worker processes get the hook.
"""

import importlib.util
import os
import sys


def _install_hook() -> None:
    """The package itself is not imported until the program asks for NumPy."""
    package = importlib.util.find_spec("lazulite")
    if package is None or package.origin is None:  # another installation of Python
        return
    name = "lazulite._import_hook"
    path = os.path.join(os.path.dirname(package.origin), "_import_hook.py")
    spec = importlib.util.spec_from_file_location(name, path)
    if spec and spec.loader and name not in sys.modules and os.path.exists(path):
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    if name in sys.modules:
        sys.modules[name].install()


def _step_aside() -> None:
    """Leaves the path as it would have been, and runs the sitecustomize that this one hides."""
    sys.path[:] = [each for each in sys.path if each != os.path.dirname(__file__)]
    this = sys.modules.pop(__name__)
    if importlib.util.find_spec(__name__):
        importlib.import_module(__name__)
    sys.modules.setdefault(__name__, this)


try:
    _step_aside()  # first, as it may add the folder that has the package
finally:
    _install_hook()
