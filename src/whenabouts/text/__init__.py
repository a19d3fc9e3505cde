"""Plain text: decoding files, sentences, words and windows."""
