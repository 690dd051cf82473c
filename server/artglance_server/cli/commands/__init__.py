"""Its subcommands."""
