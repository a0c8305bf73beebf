"""All that serves a user's own series. The replication runs without this folder."""
