"""What lists a blog's posts: APIs, feeds, sitemaps and HTML pages. Each is read as ListingPages."""
