"""Opening a stored result, which takes more of the library than its shape in `results` does."""
