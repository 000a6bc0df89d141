"""A drawn film with known actions, for the demo and the tests."""
