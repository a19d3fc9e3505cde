"""Ordering and dating of events, from stated dates and a model's local predictions."""

from whenabouts.timeline.arrangement import arrange

__all__ = ["arrange"]
