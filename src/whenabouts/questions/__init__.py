"""Reading a question and answering it."""
