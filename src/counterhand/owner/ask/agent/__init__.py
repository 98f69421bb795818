"""`ask --agent`: the model calls tools, reads their results and writes the answer."""
