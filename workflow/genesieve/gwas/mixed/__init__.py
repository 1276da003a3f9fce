"""The mixed model: SNP effects beside a polygenic background that relatives share."""
