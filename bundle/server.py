"""The bundle's entry point."""

import sys

from counterhand.cli.main import main

sys.argv[1:] = ["bundle"]
main()
