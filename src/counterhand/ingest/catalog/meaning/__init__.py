"""Preparing search by meaning at import: the model, the products' vectors, and their kinds of goods."""
