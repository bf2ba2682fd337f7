"""Official weights: downloaded, verified, and converted once into the user's cache."""
