"""Tells the core where NVIDIA's wheels keep their libraries. It opens them on first use."""

import importlib.util
import os

_VARIABLE = "LAZULITE_LIBRARY_PATH"

# CUDA 13's wheels share one folder, and each of CUDA 12's has its own.
_FOLDERS = ("cu13", "cuda_nvrtc", "cublas", "cufft", "cusolver", "nvtx")


def announce_nvidia_wheels() -> None:
    """Add the wheels' folders to the core's search path, after any that the user named."""
    try:
        package = importlib.util.find_spec("nvidia")
    except ValueError:
        return
    roots = package.submodule_search_locations if package else None
    candidates = [os.path.join(root, folder, "lib") for root in roots or () for folder in _FOLDERS]
    named = [folder for folder in os.environ.get(_VARIABLE, "").split(os.pathsep) if folder]
    found = [folder for folder in candidates if os.path.isdir(folder) and folder not in named]
    if found:
        os.environ[_VARIABLE] = os.pathsep.join(named + found)
