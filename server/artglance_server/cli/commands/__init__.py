"""The subcommands. All are imported to show --help, so each imports what is slow inside itself."""
