import sys

from rowkey._cli import main

if __name__ == "__main__":
    sys.exit(main())
