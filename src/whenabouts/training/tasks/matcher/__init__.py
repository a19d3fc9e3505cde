"""Training the matcher, which reads a question and links its words to a chronology's rows."""
