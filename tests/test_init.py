import subprocess
import sys


def test_every_public_name_stays_callable_once_all_are_imported():
    """Importing a folder binds its name in the package, and so can hide a function."""
    lines = [
        "import doae",
        "from doae import *",
        "print([name for name in doae.__all__ if not callable(getattr(doae, name))])",
    ]
    result = subprocess.run(
        [sys.executable, "-c", "; ".join(lines)], capture_output=True, text=True
    )
    assert result.stdout == "[]\n", result.stderr
