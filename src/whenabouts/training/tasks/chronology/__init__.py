"""Training the document model, on the frozen trunk and narrative tower of a finished model."""
