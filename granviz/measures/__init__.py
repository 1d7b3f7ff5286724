"""Functions of count tables.

A table has the target's classes on its first axis and the granules on its last. Any axes between hold alternatives,
such as the positions that a cut could take, and get one result each.
"""
