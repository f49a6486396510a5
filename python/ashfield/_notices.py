"""Turns the library's notices into warnings."""

import os
import sys
import warnings


class Notice(UserWarning):
    """A remark that is no error, such as that a pattern had to be moved to fit, or that a format lacks something."""


def warn(message: str) -> None:
    """Warns at the first line on the stack that is outside this package."""
    package = os.path.dirname(__file__) + os.sep
    frame = sys._getframe()
    level = 1
    while frame.f_back is not None and frame.f_code.co_filename.startswith(package):
        frame = frame.f_back
        level += 1
    warnings.warn(message, Notice, stacklevel=level)
