"""Files in, and files out: from bytes to a typed table, and back."""
