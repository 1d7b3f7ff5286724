"""Reading files, typing and encoding columns, and counting."""
