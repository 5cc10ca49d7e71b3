"""Labelled photos, in the formats that labelling tools save."""
