"""Ways to cut or group one column, and the scores of the result."""
