"""What is known of all a blog's posts: sitemaps, engines' APIs, archive pages and addresses."""
