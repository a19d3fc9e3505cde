"""A module for each thing that a tower learns, named after the folder that runs it."""
