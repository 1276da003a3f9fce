"""A GWAS study: settings in, tables out."""
