"""Sales: the figures of a range, their breakdowns, why they changed, and a file for the accountant."""
