"""`Doc` and its parts, their JSON and its schema."""
