"""Labels, metrics and reports."""
