"""Errors for the parts of NumPy that Lazulite lacks."""


def unsupported(function: str, feature: str) -> NotImplementedError:
    """The error for an option of NumPy's function that ours lacks."""
    return NotImplementedError(f"{function}: {feature} is not implemented")
