"""The archive: tables, queries, search, timecode and exports."""
