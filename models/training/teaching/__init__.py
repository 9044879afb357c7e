"""A large transformer learns the labelled sets, and then labels far more text for the readers."""
