"""A studio's own users, who sign in with its JWTs."""
