"""Prices, stock, options and labels as arrays, apart from the text index, for filters, sorting and facets."""
