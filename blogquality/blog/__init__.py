"""What makes a site a blog: its posts, topics, comments, blogroll and links."""
