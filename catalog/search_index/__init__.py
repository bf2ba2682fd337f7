"""What search reads in place of every word and span. It changes in the same transaction as they."""
