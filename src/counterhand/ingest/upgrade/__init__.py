"""Converting what earlier releases stored. No other code knows a format but the current one."""
