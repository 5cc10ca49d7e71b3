"""From boxes to branches and counts, and from frames to a map of the row."""
