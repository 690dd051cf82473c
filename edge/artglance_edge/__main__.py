"""Start the `artglance-edge` command."""

from artglance_edge.cli.main import main

if __name__ == "__main__":
    main()
