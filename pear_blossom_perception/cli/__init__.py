"""The `pear-blossom` command."""
