"""The bundle's entry point."""

import sys

from counterhand.cli.main import main

# The worker processes of a large import load this file too.
if __name__ == "__main__":
    sys.argv[1:] = ["bundle"]
    main()
