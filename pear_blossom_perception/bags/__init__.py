"""Image messages as arrays, whether they come from a topic or from a recording."""
