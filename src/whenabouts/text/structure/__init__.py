"""The structure of a plain text: its blocks, and what in it is not to be read as prose.

Each finder records the blocks that it recognises and masks their furniture, such as a mail header or a
page number. The masked text is as long as the original, so every offset holds for both.
"""

from whenabouts.text.structure.draft import Segment
from whenabouts.text.structure.segments import Structure, find_structure

__all__ = ["Segment", "Structure", "find_structure"]
