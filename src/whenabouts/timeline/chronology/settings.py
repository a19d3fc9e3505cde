"""The decoder's constants."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """A tower's config holds those that training fitted on held-out documents."""

    #: The importance from which a row is key.
    key: float = 0.3
    #: The mean log-odds of coreference from which two groups of mentions are merged, and how much is
    #: taken from it where their dates surely differ.
    merge: float = -1.0
    date_clash: float = 3.0
    #: What a date costs where it is wrong, and where the text gives none, beside 1 for a right one.
    wrong_date: float = 0.6
    invented_date: float = 0.3
    #: The weight in the order of a sure relation of the narrative tower.
    relations: float = 0.5
    #: Platt scaling of a date's log-odds.
    confidence_slope: float = 1.0
    confidence_bias: float = 0.0
