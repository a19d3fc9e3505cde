"""Readers for public data sets and for users' own labelled texts."""
