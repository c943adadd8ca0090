"""`index/`: what is derived from the WARC files on first use, and extended as they grow."""
