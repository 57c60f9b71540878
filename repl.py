"""Start the REPL from a checkout."""

from mathilda.frontends.cli import main

if __name__ == "__main__":
    main()
