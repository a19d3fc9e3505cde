"""Results as JSON: their schema, and reading them back."""
