"""Reading a blog's posts as a reader would: their voice, their phrases and their titles."""
