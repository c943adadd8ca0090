"""The output folder: its WARC files, which are the truth, and the tables derived from them."""
