"""Reads English text and tells when."""
