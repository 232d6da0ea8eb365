"""The `emotopic` command: this process becomes the C program that the package holds."""

import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "native", "bin", "emotopic")
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
