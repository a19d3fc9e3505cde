"""Analysing a corpus: readers give records, each record gives a result, and results are written in order.

`run` joins the parts on one machine. Each part stands alone, and `Source`, `Record` and `Settings` can be
sent to another process.
"""

from whenabouts.batch.analysis import Result, Settings, analyse_lines, analyse_record
from whenabouts.batch.output import Summary
from whenabouts.batch.records import Keys, Record
from whenabouts.batch.runner import run
from whenabouts.batch.sources import Source

__all__ = [
    "Keys",
    "Record",
    "Result",
    "Settings",
    "Source",
    "Summary",
    "analyse_lines",
    "analyse_record",
    "run",
]
