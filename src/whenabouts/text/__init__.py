"""Plain text, parsed: its tidy form, blocks, sentences, words and windows."""
