"""A pear row with known truth, and a camera that drives along it."""
