"""What `abtransforms init` finds in a user's data, and the configuration that it drafts."""
