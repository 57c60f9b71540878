"""The ways in: the command line, the REPL, the Jupyter kernel and the Python interface."""
