"""The `ashfield` command."""

import signal
import sys

from ashfield import _hardware, _native


def main() -> int:
    # Python's own handler would only note a Ctrl+C until the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _hardware.quieten_mesa()
    return _native.main([sys.executable, "-m", "ashfield"], sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
