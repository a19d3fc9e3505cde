"""Places in a text."""

#: A start and an end: half-open offsets, in code points.
Span = tuple[int, int]
