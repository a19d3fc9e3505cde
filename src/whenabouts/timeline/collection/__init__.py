"""One chronology of many documents, made from their results alone."""
