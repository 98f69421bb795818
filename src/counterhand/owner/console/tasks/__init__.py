"""What jobs do. Each calls what its command calls, and words the result."""
