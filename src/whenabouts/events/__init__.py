"""Event mentions: finding them, their status, their phrases, their pairs and their time expressions."""
