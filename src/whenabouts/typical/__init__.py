"""Common sense: how long an event typically takes, how often it recurs, and when."""
