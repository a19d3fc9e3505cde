"""One document's chronology: the document model, and the decoder that turns its scores into rows."""
