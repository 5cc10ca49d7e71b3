"""The whole pipeline on a recording, and reports on a drive."""
