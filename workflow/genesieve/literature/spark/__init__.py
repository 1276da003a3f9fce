"""Start Spark, and the Java that runs it."""
