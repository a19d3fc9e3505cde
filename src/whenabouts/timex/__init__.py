"""Finding time expressions and putting them on the calendar."""
