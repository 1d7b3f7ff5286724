"""The report: the file that is handed over, and the page on which it is put together."""
