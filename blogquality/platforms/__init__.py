"""What is known of each blog engine and host: data and pure functions, which fetch nothing."""
