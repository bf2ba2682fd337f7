"""Stories within a bulletin."""
