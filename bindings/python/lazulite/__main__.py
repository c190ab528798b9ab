"""`python -m lazulite`: runs a NumPy program, checks a set-up, or clears the cache."""

import argparse
import os
import platform
import sys

from . import _core, _run


def report() -> int:
    """Show the devices and libraries found, why any is missing, the cache and the options."""
    text, is_ready = _core.setup_report()
    print(text)
    print(f"Python {platform.python_version()}, with the package in {os.path.dirname(__file__)}")
    return 0 if is_ready else 1


def clear_cache() -> int:
    """Remove the compiled kernels from the cache."""
    count = _core.clear_cache()
    folder = _core.get_options()["cache_dir"]
    print(f'Removed {count} kernel{"" if count == 1 else "s"} from "{folder}"')
    return 0


COMMANDS = {"report": report, "clear-cache": clear_cache, "run": _run.main}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m lazulite",
        epilog="The report's exit status is 1 if the default device does not work.",
    )
    summaries = " ".join(f"{name}: {command.__doc__}" for name, command in COMMANDS.items())
    parser.add_argument("command", nargs="?", default="report", choices=COMMANDS, help=summaries)
    parser.add_argument("--version", action="version", version=f"lazulite {_core.VERSION}")
    try:
        command = "run" if sys.argv[1:2] == ["run"] else parser.parse_args().command
        return COMMANDS[command]()
    except (OSError, RuntimeError, ValueError) as error:
        print(f"lazulite: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
