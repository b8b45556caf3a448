"""All that is Redis: what travels, how Redis is reached, what is stored, the engine and the operations."""
