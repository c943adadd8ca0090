"""What a visit fetches from: the live web, behind the address guard and politeness, or a WARC."""
