"""Tables in and out: collections, CSV, ARFF, xlsx, Parquet, OPML."""
