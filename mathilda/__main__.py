"""`python -m mathilda`."""

from mathilda.frontends.cli import main

main()
