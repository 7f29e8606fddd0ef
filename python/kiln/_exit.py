"""An exception that ends one rank's script would leave the other ranks waiting for it."""

import atexit
import sys

from kiln._core import abort_other_ranks


@atexit.register
def _end_all_ranks_after_an_exception() -> None:
    if hasattr(sys, "last_value"):
        sys.stdout.flush()
        abort_other_ranks()
