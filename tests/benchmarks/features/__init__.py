"""Every feature through every interface, timed at a size and at ten times it."""
