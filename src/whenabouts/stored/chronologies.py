"""`Chronology.from_dict`: rebuilding a chronology from its JSON, and refusing JSON that is not one."""

from collections.abc import Mapping
from typing import Any

from whenabouts.results import chronology_schema
from whenabouts.results.chronology import Chronology
from whenabouts.results.reading import malformed, read_shape
from whenabouts.stored.restoring import check_row_dates


def restore_chronology(result: Mapping[str, Any]) -> Chronology:
    chronology: Chronology = read_shape(chronology_schema.Chronology, result)
    check_row_dates(chronology.rows)
    lengths = {source.id: len(source.text) for source in chronology.sources}
    rows = {row.id for row in chronology.rows}
    if len(lengths) < len(chronology.sources) or len(rows) < len(chronology.rows):
        raise malformed("Two sources, or two rows, have the same id.")
    for at, row in enumerate(chronology.rows):
        if row.offset and row.offset.origin not in rows:
            raise malformed(f"chronology.{at}.offset: there is no row {row.offset.origin!r}.")
        disputed = (passage for each in row.conflicts for passage in each.mentions + each.evidence)
        for passage in (*row.mentions, *row.evidence, *disputed):
            if passage.source not in lengths:
                raise malformed(f"chronology.{at}: there is no source {passage.source!r}.")
            if not passage.start <= passage.end <= lengths[passage.source]:
                raise malformed(f"chronology.{at}: a span lies outside the text of {passage.source!r}.")
    return chronology
