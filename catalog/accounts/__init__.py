"""Who may use the archive: users, their logins and their API tokens."""
