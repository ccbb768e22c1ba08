import sys

from rlfa_bench.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
