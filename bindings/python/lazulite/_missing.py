"""Errors for the parts of NumPy that Lazulite lacks."""

import importlib


def missing_attribute(module: str, name: str) -> AttributeError:
    """The error for `module.name`, which says so if NumPy has it."""
    message = f"module {module!r} has no attribute {name!r}"
    counterpart = importlib.import_module(module.replace("lazulite", "numpy", 1))
    if not name.startswith("_") and name in dir(counterpart):
        message += (
            f": {counterpart.__name__}.{name} is not implemented. To use NumPy's, convert its"
            " arguments with numpy.asarray"
        )
    return AttributeError(message)


def unsupported(function: str, feature: str) -> NotImplementedError:
    """The error for an option of NumPy's function that ours lacks."""
    return NotImplementedError(f"{function}: {feature} is not implemented")
