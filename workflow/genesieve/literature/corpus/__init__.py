"""Papers on disk, in shards that Spark's tasks read."""
